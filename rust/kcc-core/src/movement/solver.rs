//! The nearest point that satisfies a set of planes. It knows nothing of colliders.
//!
//! The planes are taken one at a time. If the best point so far breaks the next one, the new best point lies on
//! that plane, which leaves the same problem with a dimension fewer. So the answer is exact after a few dot
//! products, and a corner gives the same point every tick.

use glam::Vec3;

/// A plane may be broken by this much, in metres, which keeps rounding from making a corner unsolvable.
pub(super) const SLACK: f32 = 1.0e-5;
/// Directions whose sine is below this are parallel.
const PARALLEL: f32 = 1.0e-4;

/// The points `p` with `normal.dot(p) >= offset`. The normal has length one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    pub normal: Vec3,
    pub offset: f32,
    /// How much of the offset had to be given up because earlier planes left no room.
    pub yielded: f32,
}

impl Plane {
    pub fn new(normal: Vec3, offset: f32) -> Self {
        Self { normal, offset, yielded: 0.0 }
    }

    /// How far a point is on the wrong side.
    pub fn depth(&self, point: Vec3) -> f32 {
        self.offset - self.yielded - self.normal.dot(point)
    }
}

/// The point nearest to `target` that satisfies the planes. A plane that cannot be satisfied together with the
/// earlier ones within `range` of the target yields to them.
pub(crate) fn solve(planes: &mut [Plane], target: Vec3, range: f32) -> Vec3 {
    let mut best = target;
    for index in 0..planes.len() {
        planes[index].yielded = 0.0;
        let (earlier, plane) = (&planes[..index], planes[index]);
        if plane.depth(best) <= SLACK {
            continue;
        }
        match on_plane(&plane, earlier, target)
            .filter(|point| point.distance_squared(target) <= range * range)
        {
            Some(point) => best = point,
            None => {
                best = nearest(earlier, best + plane.normal * plane.depth(best)).unwrap_or(best);
                planes[index].yielded = plane.depth(best).max(0.0);
            }
        }
    }
    best
}

fn nearest(planes: &[Plane], target: Vec3) -> Option<Vec3> {
    planes.iter().enumerate().try_fold(target, |best, (index, plane)| {
        if plane.depth(best) <= SLACK { Some(best) } else { on_plane(plane, &planes[..index], target) }
    })
}

/// The point of one plane that is nearest to the target and satisfies the others.
fn on_plane(plane: &Plane, others: &[Plane], target: Vec3) -> Option<Vec3> {
    let foot = target + plane.normal * plane.depth(target);
    others.iter().enumerate().try_fold(foot, |best, (index, other)| {
        if other.depth(best) <= SLACK {
            return Some(best);
        }
        let (along, sine) = plane.normal.cross(other.normal).normalize_and_length();
        if sine < PARALLEL {
            return (plane.normal.dot(other.normal) > 0.0).then_some(best);
        }
        on_line(foot + along.cross(plane.normal) * (other.depth(foot) / sine), along, &others[..index])
    })
}

/// The point of a line that is nearest to `origin` and satisfies the planes.
fn on_line(origin: Vec3, along: Vec3, planes: &[Plane]) -> Option<Vec3> {
    let (mut low, mut high) = (f32::NEG_INFINITY, f32::INFINITY);
    for plane in planes {
        let (depth, rate) = (plane.depth(origin) - SLACK, plane.normal.dot(along));
        if rate > PARALLEL {
            low = low.max(depth / rate);
        } else if rate < -PARALLEL {
            high = high.min(depth / rate);
        } else if depth > SLACK {
            return None;
        }
    }
    (low <= high).then(|| origin + along * 0.0_f32.clamp(low, high))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn no_feasible_point_is_nearer_than_the_solution() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        let mut vector = || Vec3::from_array(std::array::from_fn(|_| random.random_range(-1.0..1.0)));
        for count in (1..8).cycle().take(2000) {
            // The origin satisfies every plane, so there always is a solution.
            let mut planes: Vec<_> =
                (0..count).map(|_| Plane::new(vector().normalize(), -vector().x.abs() * 0.3)).collect();
            let target = vector();
            let solution = solve(&mut planes, target, f32::INFINITY);
            assert!(planes.iter().all(|plane| plane.yielded == 0.0 && plane.depth(solution) < 1.0e-4));
            for rival in (0..50).map(|_| solution + vector() * 0.05) {
                let is_feasible = planes.iter().all(|plane| plane.depth(rival) <= 0.0);
                assert!(!is_feasible || rival.distance(target) > solution.distance(target) - 1.0e-4);
            }
        }
    }

    #[test]
    fn the_later_of_two_opposed_planes_yields() {
        let mut planes = [Plane::new(Vec3::X, 0.0), Plane::new(Vec3::NEG_X, 0.25)];
        assert_eq!(solve(&mut planes, Vec3::new(1.0, 2.0, 3.0), 10.0), Vec3::new(0.0, 2.0, 3.0));
        assert_eq!(planes.map(|plane| plane.yielded), [0.0, 0.25]);
    }
}
