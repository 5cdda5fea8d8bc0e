"""Builds, stores and reads snapshots of a repository."""
