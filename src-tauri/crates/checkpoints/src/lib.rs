//! What calls changed on disk, and taking it back.
