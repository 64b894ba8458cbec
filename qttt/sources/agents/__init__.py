"""Agents that are code, and are asked for their moves."""
