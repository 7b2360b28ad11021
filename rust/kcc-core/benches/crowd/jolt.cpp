// A crowd of Jolt's CharacterVirtual. It reads a level from `jolt.rs`, and then answers each turn's headings with where
// the walkers end. Everything on the pipes is a 32-bit float, and a list starts with its length.

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#if defined(__x86_64__) && !defined(__clang__)
// The GNU assembler prefers a short encoding of this instruction, which valgrind 3.19 cannot run.
asm(".macro vmovq operands:vararg\n {vex3} vmovq \\operands\n .endm");
#endif

namespace crowd {

using namespace JPH;

// The program ends when the benchmark closes the pipe.
template <class T> T read() {
    T value;
    if (std::fread(&value, sizeof value, 1, stdin) != 1) std::exit(0);
    return value;
}

template <class T> std::vector<T> read_list() {
    std::vector<T> list(static_cast<size_t>(read<float>()));
    for (T &item : list) item = read<T>();
    return list;
}

struct Setup {
    float seconds, ticks_per_turn, radius, height, speed, gravity, max_ground_angle, step_height, snap_distance;
    // Zero leaves Jolt's defaults. Otherwise back faces are off too.
    float predictive_distance;
};

struct Face {
    Float3 a, b, c;
};

struct Block {
    Float3 center, size;
    float yaw;
};

struct OneLayer final : BroadPhaseLayerInterface {
    uint GetNumBroadPhaseLayers() const override { return 1; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer) const override { return BroadPhaseLayer(0); }
};

void add_level(PhysicsSystem &world, const std::vector<Face> &faces, const std::vector<Block> &blocks) {
    auto add = [&](const Shape *shape, Vec3 place, Quat turn) {
        BodyCreationSettings body(shape, place, turn, EMotionType::Static, 0);
        world.GetBodyInterface().CreateAndAddBody(body, EActivation::DontActivate);
    };
    if (!faces.empty()) {
        TriangleList triangles;
        for (const Face &face : faces) triangles.emplace_back(face.a, face.b, face.c);
        add(MeshShapeSettings(triangles).Create().Get(), Vec3::sZero(), Quat::sIdentity());
    }
    for (const Block &block : blocks) {
        add(new BoxShape(Vec3(block.size) / 2), Vec3(block.center), Quat::sRotation(Vec3::sAxisY(), block.yaw));
    }
    world.OptimizeBroadPhase();
}

CharacterVirtualSettings walker_settings(const Setup &setup) {
    CharacterVirtualSettings settings;
    settings.mShape = new CapsuleShape(setup.height / 2 - setup.radius, setup.radius);
    settings.mShapeOffset = Vec3(0, setup.height / 2, 0);
    settings.mSupportingVolume = Plane(Vec3::sAxisY(), -setup.radius);
    settings.mMaxSlopeAngle = setup.max_ground_angle;
    if (setup.predictive_distance > 0) {
        settings.mPredictiveContactDistance = setup.predictive_distance;
        settings.mBackFaceMode = EBackFaceMode::IgnoreBackFaces;
    }
    return settings;
}

void step(CharacterVirtual &walker, Vec3 heading, const Setup &setup, TempAllocator &memory) {
    CharacterVirtual::ExtendedUpdateSettings update;
    update.mStickToFloorStepDown = Vec3(0, -setup.snap_distance, 0);
    update.mWalkStairsStepUp = Vec3(0, setup.step_height, 0);
    const Vec3 gravity(0, setup.gravity, 0);
    const bool is_grounded = walker.GetGroundState() == CharacterBase::EGroundState::OnGround;
    const Vec3 fall(0, is_grounded ? 0 : walker.GetLinearVelocity().GetY(), 0);
    walker.SetLinearVelocity(heading * setup.speed + fall + gravity * setup.seconds);
    walker.ExtendedUpdate(setup.seconds, gravity, update, {}, {}, {}, {}, memory);
}

void run() {
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();

    const auto setup = read<Setup>();
    const auto faces = read_list<Face>();
    const auto blocks = read_list<Block>();
    OneLayer layers;
    ObjectVsBroadPhaseLayerFilter any_layer;
    ObjectLayerPairFilter any_pair;
    PhysicsSystem world;
    // Adding bodies one at a time takes more of the broad phase's nodes than there are bodies.
    world.Init(4 * blocks.size() + 1024, 0, 1024, 1024, layers, any_layer, any_pair);
    add_level(world, faces, blocks);

    const CharacterVirtualSettings settings = walker_settings(setup);
    std::vector<Ref<CharacterVirtual>> walkers;
    for (Float3 feet : read_list<Float3>()) {
        walkers.push_back(new CharacterVirtual(&settings, Vec3(feet), Quat::sIdentity(), &world));
    }

    TempAllocatorImpl memory(16 << 20);
    for (;;) {
        const auto headings = read_list<Float3>();
        for (int tick = 0; tick < setup.ticks_per_turn; tick++) {
            for (size_t index = 0; index < walkers.size(); index++) {
                step(*walkers[index], Vec3(headings[index]), setup, memory);
            }
        }
        for (const auto &walker : walkers) {
            Float3 feet;
            walker->GetPosition().StoreFloat3(&feet);
            std::fwrite(&feet, sizeof feet, 1, stdout);
        }
        std::fflush(stdout);
    }
}

} // namespace crowd

int main() { crowd::run(); }
