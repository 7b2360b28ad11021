//! Shapes, the world that holds them, and contacts between them and a capsule.
//!
//! A [`World`] keeps bodies in bounding-volume trees. A move copies the few primitives around it into a
//! `Neighborhood`, relative to the character so that precision holds far from the origin, and asks only that.

mod base;
mod body;
mod bounds;
mod capsule;
mod contact_set;
mod cover;
mod crowd;
mod filter;
mod form;
mod grid;
mod height_map;
mod hull;
mod index;
mod mesh;
mod neighborhood;
mod outline;
mod partition;
mod pose;
pub(crate) mod primitives;
mod queries;
mod rays;
mod shape;
mod sheets;
mod stored;
mod sweep;
mod tree;
mod volume;
mod volume_queries;
mod world;

pub use body::{Body, BodyId, BodyKind, Part};
pub use bounds::Bounds;
pub use capsule::Capsule;
pub(crate) use contact_set::ContactSet;
pub use crowd::CrowdMember;
pub(crate) use crowd::{Approach, Carry};
pub use filter::Filter;
#[doc(hidden)]
pub use index::Index;
pub(crate) use neighborhood::{Contact, Neighborhood, Source};
pub use outline::Line;
pub use pose::Travel;
pub(crate) use pose::{blend_poses, invert_rigid};
pub use queries::Hit;
pub use shape::{Shape, ShapeError};
pub(crate) use sheets::{Passage, Place};
pub(crate) use stored::{ShapeIdentity, StoredShape};
pub(crate) use sweep::{MAX_TURN, Path};
#[doc(hidden)]
pub use volume::Volume;
#[doc(hidden)]
pub use volume_queries::{Overlap, RaySides};
#[doc(hidden)]
pub use world::Shifted;
pub use world::World;
pub(crate) use world::{Placement, Posed, Revision};

/// Gaps and overlaps smaller than this are rounding, in metres.
pub(crate) const SLOP: f32 = 1.0e-4;
/// A lip lower than this is a seam and not an edge, in metres. It is the resolution of an `f32` at 10 km.
pub(crate) const SEAM: f32 = 1.0e-3;
/// A capsule this close to something touches it, in metres. It covers rounding the position at 10 km.
pub(crate) const TOUCH: f32 = 2.0e-3;
