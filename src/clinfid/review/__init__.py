"""The local web application in which clinicians review a saved run."""
