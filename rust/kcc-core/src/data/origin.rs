//! Which origin a state's position is counted from, in a game that shifts its world.

use glam::{DVec3, Vec3};

use super::{Data, State};

#[doc(hidden)]
impl State {
    /// The [origin](crate::World::origin) of the world that the position is in.
    pub fn world_origin(&self) -> DVec3 {
        self.world_origin_high().as_dvec3() + self.world_origin_low().as_dvec3()
    }

    /// Sets [`Self::world_origin`], and leaves the position as it is.
    pub fn set_world_origin(&mut self, origin: DVec3) {
        let high = origin.as_vec3();
        // Adding zero turns a negative zero into the default, which takes no room.
        self.set_world_origin_high(high + Vec3::ZERO);
        self.set_world_origin_low((origin - high.as_dvec3()).as_vec3() + Vec3::ZERO);
    }
}

impl Data {
    pub(crate) fn shift(&mut self, offset: Vec3) {
        for position in [&mut self.state.position, &mut self.base_position, &mut self.desired_position] {
            *position += offset;
        }
    }
}
