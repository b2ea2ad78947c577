"""How the app is served: sign-in, limits, worker processes and a log that holds no data."""
