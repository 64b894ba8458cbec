"""Measuring learning, and drawing it. Taking a measurement never changes what is learned."""
