//! What commands write, and what packs hold.
