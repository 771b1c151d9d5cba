//! The one API: settings, keys and running sessions.
