//! Which planes a set of contacts stands for, and where they let a step end.

use glam::Vec3;

use super::solver::{Plane, SLACK, solve};
use super::{Movable, Mover, Stride, UPRIGHT, Walk};
use crate::collision::{Contact, SEAM, SLOP, Source, TOUCH, World};

/// Where a step may end.
pub(super) struct Response {
    pub feet: Vec3,
    /// Whether everything in the way is flat, so that solving again would find nothing better.
    pub is_exact: bool,
    /// Whether some collider of the level could not be left.
    pub is_crushed: bool,
}

/// How little a collider gives way when there is no room.
#[derive(PartialEq)]
enum Firmness {
    Still,
    /// Moved by the game, whatever is in its way.
    Driven,
    /// A rigid body or a character. It is stopped by the capsule in its turn, and so cannot crush it.
    Yielding,
}

impl Firmness {
    fn of(contact: &Contact, world: &World) -> Self {
        match contact.source {
            Source::Still => Self::Still,
            Source::Mover if !world.is_rigid(contact.body) => Self::Driven,
            _ => Self::Yielding,
        }
    }
}

impl<C: Movable> Mover<'_, C> {
    /// Solves a stride from `from` against the contacts.
    pub(super) fn respond(&mut self, from: Vec3, stride: Stride) -> Response {
        let walk = &self.walk;
        let (contacts, planes) = (&self.scratch.contacts, &mut self.scratch.planes);
        planes.clear();
        if walk.is_locked() {
            // A locked axis is a pair of walls through the start of the move, which come before all others.
            let axes = Vec3::AXES.into_iter().filter(|axis| walk.unlocked(*axis) == Vec3::ZERO);
            planes.extend(axes.flat_map(|axis| [Plane::new(axis, 0.0), Plane::new(-axis, 0.0)]));
        }
        let (mut is_exact, mut deepest, mut solid_count) = (true, 0.0_f32, 0);
        // When there is no room, later planes yield: so the level comes first, and its floors before its walls.
        for firmness in [Firmness::Still, Firmness::Driven, Firmness::Yielding] {
            let first = planes.len();
            for contact in contacts.iter().filter(|contact| {
                Firmness::of(contact, self.world) == firmness && contacts.is_obstacle(contact)
            }) {
                planes.push(Plane::new(contact.normal, contact.normal.dot(walk.feet) - contact.gap));
                is_exact &= contact.on_face || contact.gap > SLOP;
                deepest = deepest.max(-contact.gap);
            }
            planes[first..].sort_by_key(|plane| !walk.is_walkable(plane.normal));
            if firmness == Firmness::Driven {
                solid_count = planes.len();
            }
        }
        let range = stride.total().length() + walk.mover_reach + 2.0 * deepest + walk.capsule.radius;

        if stride.kinematic != Vec3::ZERO && planes.iter().any(|plane| walk.is_steep(plane.normal)) {
            let target = lifted(walk, planes, from + stride.dynamic);
            let unwalked = solve(planes, target, range);
            for index in 0..planes.len() {
                planes.extend(fence(walk, &planes[index], unwalked));
            }
        }
        let mut target = lifted(walk, planes, from + stride.total());
        if walk.footing.is_some() && planes.iter().any(|plane| plane.depth(target) > SLACK) {
            let reached = level_solution(walk, planes, target, range);
            target = lifted(walk, planes, lowered(walk, planes, reached, walk.height(target - from)));
        }
        // However far the target is, the level need not yield while there is room where the feet already are.
        let feet = solve(planes, target, range.max(target.distance(walk.feet) + 2.0 * deepest + TOUCH));
        Response {
            feet,
            is_exact,
            is_crushed: planes[..solid_count].iter().any(|plane| plane.yielded > TOUCH),
        }
    }
}

/// Raises a point straight out of walkable ground. Pushing along the normal would creep down slopes.
fn lifted(walk: &Walk, planes: &[Plane], point: Vec3) -> Vec3 {
    let floors = planes.iter().filter(|plane| walk.is_walkable(plane.normal) && plane.depth(point) > SLACK);
    point
        + walk.capsule.up
            * floors.map(|plane| plane.depth(point) / walk.height(plane.normal)).fold(0.0, f32::max)
}

/// The point nearest to a target, seen from above, at which a walker has room. Solving in three dimensions would
/// turn the rise or fall of a blocked stride into a sideways slip, which changes with the ground and so shakes.
fn level_solution(walk: &Walk, planes: &mut Vec<Plane>, target: Vec3, range: f32) -> Vec3 {
    let count = planes.len();
    for index in 0..count {
        let (plane, height) = (planes[index], walk.height(planes[index].normal));
        if height.abs() <= UPRIGHT {
            planes.push(plane);
        } else if height < 0.0 {
            for floor in 0..count {
                if walk.is_walkable(planes[floor].normal) {
                    planes.extend(meeting(walk, &plane, &planes[floor]));
                }
            }
        }
    }
    let solution = solve(&mut planes[count..], target, range);
    planes.truncate(count);
    solution
}

/// The upright plane through the line where a plane meets a floor.
fn meeting(walk: &Walk, plane: &Plane, floor: &Plane) -> Option<Plane> {
    let share = walk.height(plane.normal) / walk.height(floor.normal);
    let (normal, length) = (plane.normal - floor.normal * share).normalize_and_length();
    (length > SEAM).then(|| Plane::new(normal, (plane.offset - share * floor.offset) / length))
}

/// Lets a point down again by at most the height that it has `gained`, if there is a floor to stop it. A move that
/// a wall cuts short has been raised for ground that it never reaches.
fn lowered(walk: &Walk, planes: &[Plane], point: Vec3, gained: f32) -> Vec3 {
    let below = planes.iter().filter(|plane| gained > SLOP && walk.height(plane.normal) > SEAM);
    let room = below.map(|plane| -plane.depth(point) / walk.height(plane.normal)).reduce(f32::min);
    room.map_or(point, |room| point - walk.capsule.up * room.min(gained).max(0.0))
}

/// The upright wall that keeps walking from climbing a steep plane. It stands where that plane meets the ground
/// or, in the air, the height that the character has without walking.
fn fence(walk: &Walk, plane: &Plane, unwalked: Vec3) -> Option<Plane> {
    if !walk.is_steep(plane.normal) {
        return None;
    }
    let up = walk.capsule.up;
    let (floor, gap) = walk.footing.map_or((up, 0.0), |ground| (ground.normal, ground.distance));
    let fence = meeting(walk, plane, &Plane::new(floor, floor.dot(unwalked) - gap))?;
    // It only ever holds a walker back, even where two nearly parallel planes meet far behind it.
    Some(Plane::new(fence.normal, fence.offset.min(fence.normal.dot(unwalked))))
}
