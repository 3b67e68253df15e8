"""Real clients, run against PostgreSQL and Freshet. See docs/clients.md."""
