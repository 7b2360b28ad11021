//! Walks a character up a kerb and into a wall, with no engine: `cargo run -p kcc-core --example walk`.

use kcc_core::collision::{Body, BodyKind};
use kcc_core::glam::{Affine3A, Vec3};
use kcc_core::{Character, Command, Context, Scratch, Shape, Tick, World};

const TICK_RATE: u32 = 60;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::default();
    for (center, size) in [
        (Vec3::new(0.0, -0.5, 0.0), Vec3::new(40.0, 1.0, 40.0)),
        (Vec3::new(5.0, 0.1, 0.0), Vec3::new(4.0, 0.2, 4.0)),
        (Vec3::new(6.5, 1.0, 0.0), Vec3::new(1.0, 2.0, 4.0)),
    ] {
        world.insert(Body::default(), Affine3A::from_translation(center), vec![Shape::cuboid(size)?.into()]);
    }

    // The body and the crowd are only needed for characters to meet each other.
    let body = world.insert(Body::new(BodyKind::Character), Affine3A::IDENTITY, Vec::new());
    let mut character = Character::default();
    character.spawn(Vec3::ZERO, Tick(0), TICK_RATE);
    character.command(Command::SetInputDirection(Vec3::X))?;

    let mut scratch = Scratch::default();
    for tick in 1..=80 {
        world.advance(Tick(tick));
        world.set_crowd([character.as_crowd_member(body)]);
        character.input = character.take_input(character.draft_input());
        let context = Context { body: Some(body), ..Context::new(&world, 1.0 / TICK_RATE as f32) };
        character.fixed_update(&context, &(), &mut scratch);
        if tick % 10 == 0 {
            println!("tick {tick}: {:.3}", character.fixed.state.position);
        }
    }
    Ok(())
}
