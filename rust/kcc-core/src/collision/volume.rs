//! The spheres, capsules and boxes that a query asks about, and how they meet one candidate.

use glam::{Mat3, Vec3};

use super::primitives::{Cuboid, Primitive};
use super::{Bounds, Capsule, Neighborhood, Path, SEAM, SLOP, TOUCH};

/// The most advances of a box towards one primitive. A face takes one, and a graze halves its distance with each.
const MAX_ADVANCES: u32 = 64;
/// A one-sided triangle still stops a box that comes at its edge from this far behind it, as the sine of an angle.
const EDGE_ON: f32 = 1.0e-3;

/// A turned shape about its own centre.
#[derive(Clone, Copy, Debug)]
pub struct Volume(Kind);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Capsule(Capsule),
    /// The points within `margin` of a box.
    Cuboid {
        axes: Mat3,
        half: Vec3,
        margin: f32,
    },
}

/// A volume and one candidate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    /// From the candidate towards the volume.
    pub normal: Vec3,
    /// Negative for an overlap.
    pub gap: f32,
    /// On the candidate.
    pub point: Vec3,
}

impl Volume {
    /// The least size along any axis, in metres. A thinner shape would be lost in the tolerance for touching.
    pub const MIN_SIZE: f32 = 0.01;
    /// The greatest size along any axis, in metres. It bounds the work of a query, and its rounding.
    pub const MAX_SIZE: f32 = 200.0;

    /// A sphere.
    pub fn sphere(radius: f32) -> Self {
        Self::capsule(radius, 0.0, Vec3::Y)
    }

    /// A capsule along a unit axis. The height includes the caps.
    pub fn capsule(radius: f32, height: f32, axis: Vec3) -> Self {
        Self(Kind::Capsule(Capsule::new(radius, height, axis)))
    }

    /// A box of this full size, along three unit axes that are square to each other.
    pub fn cuboid(size: Vec3, axes: Mat3) -> Self {
        Self(Kind::Cuboid { axes, half: size * 0.5, margin: 0.0 })
    }

    /// All that is within a distance of the volume.
    pub fn grown(self, by: f32) -> Self {
        match self.0 {
            Kind::Capsule(Capsule { radius, height, up }) => {
                Self::capsule(radius + by, height + 2.0 * by, up)
            }
            Kind::Cuboid { axes, half, margin } => Self(Kind::Cuboid { axes, half, margin: margin + by }),
        }
    }

    /// How far it reaches from its centre along the axes of the world.
    pub fn radius(&self) -> f32 {
        self.bounds().half().max_element()
    }

    pub(super) fn bounds(&self) -> Bounds {
        match self.0 {
            Kind::Capsule(capsule) => capsule.bounds(feet_of(&capsule)),
            Kind::Cuboid { axes, half, margin } => Bounds::around(Vec3::ZERO, axes.abs() * half + margin),
        }
    }

    pub(super) fn is_box(&self) -> bool {
        matches!(self.0, Kind::Cuboid { .. })
    }

    /// How it overlaps a candidate from the neighbourhood's origin, if it does more than touch it.
    pub(super) fn overlap(&self, near: &Neighborhood, index: u32) -> Option<Touch> {
        self.touch(near, index, Vec3::ZERO, -TOUCH)
            .filter(|touch| self.is_in_front(near, index, Vec3::ZERO, touch))
    }

    /// The share of a move from the origin after which it runs into a candidate. Brushing past does not count.
    pub(super) fn impact(&self, near: &Neighborhood, index: u32, delta: Vec3) -> Option<(f32, Touch)> {
        if let Kind::Capsule(capsule) = &self.0 {
            let impact = near.impact(index, capsule, &Path::instant(feet_of(capsule), delta, 1.0))?;
            let contact = impact.contact;
            return Some((
                impact.share,
                Touch { normal: contact.normal, gap: contact.gap, point: contact.point },
            ));
        }
        let (share, touch) = self.advance(near, index, delta, 0.0, 0.0)?;
        self.advance(near, index, delta, share, touch.gap.min(0.0) - SEAM)?;
        self.is_in_front(near, index, delta * share, &touch).then_some((share, touch))
    }

    /// [`Neighborhood::advance`] for a box, in a world that stands still.
    fn advance(
        &self,
        near: &Neighborhood,
        index: u32,
        delta: Vec3,
        mut share: f32,
        level: f32,
    ) -> Option<(f32, Touch)> {
        for _ in 0..MAX_ADVANCES {
            let touch = self.touch(near, index, delta * share, delta.length() * (1.0 - share) + SLOP)?;
            let (room, closing) = (touch.gap - level, -touch.normal.dot(delta));
            if room <= SLOP {
                return Some((share, touch));
            } else if room > closing * (1.0 - share) {
                return None;
            }
            share += room / closing;
        }
        None
    }

    fn touch(&self, near: &Neighborhood, index: u32, center: Vec3, range: f32) -> Option<Touch> {
        match self.0 {
            Kind::Capsule(capsule) => {
                let contact = near.contact(index, &capsule, center + feet_of(&capsule), 1.0, range)?;
                Some(Touch { normal: contact.normal, gap: contact.gap, point: contact.point })
            }
            Kind::Cuboid { axes, half, margin } => {
                let primitive = &near.candidates[index as usize].primitive;
                let found =
                    Cuboid::new(center, axes, half).proximity_to(primitive, range + margin, &near.facets)?;
                Some(Touch { normal: found.normal, gap: found.distance - margin, point: found.point })
            }
        }
    }

    /// False if a box meets a one-sided triangle from behind. A capsule has no contact there to begin with.
    fn is_in_front(&self, near: &Neighborhood, index: u32, center: Vec3, touch: &Touch) -> bool {
        match &near.candidates[index as usize].primitive {
            Primitive::Triangle(triangle) if self.is_box() && !triangle.two_sided => {
                triangle.normal.dot(center - triangle.corners.get(0)) >= 0.0
                    || triangle.normal.dot(touch.normal) >= -EDGE_ON
            }
            _ => true,
        }
    }
}

/// Where a capsule's feet are when its centre is at the origin.
fn feet_of(capsule: &Capsule) -> Vec3 {
    capsule.up * (capsule.height * -0.5)
}
