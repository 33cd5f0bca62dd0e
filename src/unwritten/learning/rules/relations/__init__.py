"""Miners that find the relations among terms which every example meets."""
