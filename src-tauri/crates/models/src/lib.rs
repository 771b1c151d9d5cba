//! Five model protocols behind one stream.
