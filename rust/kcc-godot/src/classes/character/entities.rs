//! Spawning entities, and the randomness of a tick.

use godot::classes::RandomNumberGenerator;
use godot::prelude::*;

use super::KinematicCharacterController;
use crate::classes::entity::KCCEntity;
use crate::classes::shared_methods::random_from;

#[godot_api(secondary)]
impl KinematicCharacterController {
    /// Makes an entity from a scene whose root is a `KCCEntity`, at a transform in the world, and returns it. In a tick it
    /// is there at once for this character's player, and stays the same node when the server confirms it. It appears for
    /// everyone else, and goes if the server disagrees. The server may also call it outside a tick.
    ///
    /// Set its networked properties straight afterwards. Its `_tick` first runs in the next tick. Returns null, with an
    /// error, if it cannot be spawned.
    #[func(gd_self)]
    fn spawn_predicted(
        this: Gd<Self>,
        scene: Option<Gd<PackedScene>>,
        transform: Transform3D,
    ) -> Option<Gd<KCCEntity>> {
        Self::unbound(&this).with(|binding| binding.spawn_entity(scene, transform))?.try_cast().ok()
    }

    /// A generator for the running tick, which gives the same numbers on the server, on the predicting client and in every
    /// resimulation. Each call in a tick returns another.
    #[func]
    fn get_tick_random(&self) -> Gd<RandomNumberGenerator> {
        let seed = self
            .binding
            .with(|binding| Some(binding.character.borrow_mut().draw_seed(&binding.life.space()?.newest())));
        random_from(seed.unwrap_or_default())
    }
}
