//! Internal to Transom: geometry as pure functions and plain values.

mod camera;
mod connected;
mod hull;
mod index;
mod interior;
mod plane;
mod polygon;
mod quickhull;
mod ray;
mod shell;
mod solid;
mod solid_cache;

pub use camera::{Camera, Frustum};
pub use connected::{Islands, connected_shapes};
pub use hull::{convex_hull, convex_parts};
pub use index::SpatialIndex;
pub use interior::inner_boxes;
pub use plane::Plane;
pub use polygon::Polygon;
pub use quickhull::hull_mesh;
pub use ray::{Ray, RayHit};
pub use shell::cap::triangulate;
pub use shell::{Facet, Shading, Shell, ShellError, Skin};
pub use solid::{Solid, SolidError, extent_of};
pub use solid_cache::SolidCache;
