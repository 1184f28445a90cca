"""Plain records to Plotly figures and one HTML page. All text is shown as text.

Only `records`, `text` and `reportable` load before a figure or a page is asked for.
"""
