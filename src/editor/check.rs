//! What the JARVIG engine will refuse, or not show.
