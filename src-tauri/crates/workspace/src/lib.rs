//! Files, search, syntax and git.
