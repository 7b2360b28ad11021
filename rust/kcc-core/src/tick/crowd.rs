//! Which characters are in the way, and where: in a tick, or as one player saw them.

use glam::Vec3;

use crate::character::Character;
use crate::collision::{BodyId, CrowdMember, Filter, World};
use crate::data::Pass;
use crate::settings::{BodyShape, Settings};
use crate::values::Tick;

/// The characters of one world as obstacles. The game adds those whose place this machine knows.
#[derive(Debug, Default)]
pub struct Crowd(Vec<CrowdMember>);

impl Crowd {
    /// Adds a character where it begins the tick, or at the position of its extrapolated proxy. Returns it as the
    /// others will meet it, unless it has no collider.
    pub fn add(
        &mut self,
        character: &Character,
        body: BodyId,
        extrapolated: Option<Vec3>,
    ) -> Option<CrowdMember> {
        self.place(&character.settings, body, extrapolated.unwrap_or(character.fixed.state.position))
    }

    /// Lag compensation: adds a character where the viewer's player saw it while making the viewer's input. A player
    /// on this machine sees the render data.
    pub fn add_as_seen(&mut self, character: &Character, body: BodyId, viewer: &Character) {
        let view_time = viewer.input.seen.filter(|_| !viewer.role().gathers_input());
        let past = view_time.and_then(|moment| character.pose_at(moment));
        let (feet, settings) = past.unwrap_or((character.render.state.position, character.settings));
        self.place(&settings, body, feet);
    }

    /// Puts the world at a tick, with these characters in it, and empties the crowd for the next.
    pub fn begin_tick(&mut self, world: &mut World, tick: Tick, pass: Pass) {
        if pass == Pass::Forward {
            world.advance(tick);
        } else {
            world.seek(tick);
        }
        world.set_crowd(self.0.drain(..));
    }

    /// A view of the world for any query, in which these characters take the place of the world's own.
    pub fn view<'a>(&'a self, filter: Filter<'a>) -> Filter<'a> {
        Filter { crowd: Some(&self.0), ..filter }
    }

    fn place(&mut self, settings: &Settings, body: BodyId, feet: Vec3) -> Option<CrowdMember> {
        let member = (settings.shape == BodyShape::Capsule).then(|| settings.crowd_member(body, feet));
        self.0.extend(member);
        member
    }
}
