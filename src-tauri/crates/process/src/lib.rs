//! Starting, reading and ending child processes.
