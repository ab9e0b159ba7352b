"""The least that a Streamlit page with a slider and a Plotly chart can do."""

import plotly.graph_objects as go
import streamlit as st

level = st.slider("Threshold", 1, 12, 7)
st.plotly_chart(go.Figure(go.Bar(y=[(level * n) % 13 for n in range(20)])))
