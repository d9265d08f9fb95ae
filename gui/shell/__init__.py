"""The app, its window, header and menus, presenting and rendering."""
