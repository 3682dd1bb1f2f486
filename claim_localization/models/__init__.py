"""The models that this package trains: their configuration, network, storage and bundled copies."""
