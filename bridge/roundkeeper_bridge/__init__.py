"""The bridge: wire messages, the server and the command line. It imports the engine, never the reverse."""
