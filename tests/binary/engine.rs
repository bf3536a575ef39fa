//! What the JARVIG engine makes of the files that we write.
