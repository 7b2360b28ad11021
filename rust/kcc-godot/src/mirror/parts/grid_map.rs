//! Reading a GridMap from its cells. Its bodies are hidden in the engine, and only a query would reveal them.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use godot::classes::{GridMap, MeshLibrary, Shape3D};
use godot::prelude::*;
use kcc_core::collision::Bounds;

use crate::engine::convert::Bridged;

/// A map is hashed once in (its cells / this) ticks, so that a huge one cannot break the budget.
const CELLS_PER_TICK: usize = 1024;
/// Hashing an item of the library takes as long as hashing this many cells.
const CELLS_PER_ITEM: usize = 16;
/// The most cells that are compared one by one. Hashing the map is faster than many more.
const MAX_COMPARED: i64 = 1024;

/// The item and the orientation of each cell that was in use when the map was read.
#[derive(Default)]
pub struct Cells(HashMap<Vector3i, (i32, i32)>);

impl Cells {
    /// Whether the cells that touch a box of the map's frame are known to be as they were.
    pub fn are_same_within(&self, map: &Gd<GridMap>, bounds: Bounds) -> bool {
        // The shapes of a cell that is not centred reach half a cell into the one before it.
        let corners = [bounds.min.engine(), bounds.max.engine() + map.get_cell_size() * 0.5];
        let [low, high] = corners.map(|corner| map.local_to_map(corner));
        let spans = [low.x..=high.x, low.y..=high.y, low.z..=high.z];
        let lengths = spans.iter().map(|span| i64::from(*span.end()) - i64::from(*span.start()) + 1);
        let is_same = |cell| match self.0.get(&cell) {
            Some(&known) => content_of(map, cell) == known,
            None => map.get_cell_item(cell) == GridMap::INVALID_CELL_ITEM,
        };
        let [xs, ys, zs] = spans.clone();
        lengths.fold(1, i64::saturating_mul) <= MAX_COMPARED
            && xs.into_iter().all(|x| ys.clone().all(|y| zs.clone().all(|z| is_same(Vector3i::new(x, y, z)))))
    }
}

fn content_of(map: &Gd<GridMap>, cell: Vector3i) -> (i32, i32) {
    (map.get_cell_item(cell), map.get_cell_item_orientation(cell))
}

/// Hashes all that decides where its shapes are. No signal reports an edit of a cell. Returns how many ticks
/// should pass before the next time.
pub fn hash(map: &Gd<GridMap>, hasher: &mut impl Hasher) -> u64 {
    let data = map.get("data");
    let layout = [map.get_center_x(), map.get_center_y(), map.get_center_z()];
    (data.hash_u32(), layout, map.get_cell_size().to_variant().hash_u32(), map.get_cell_scale().to_bits())
        .hash(hasher);
    let mut items = 0;
    if let Some(library) = map.get_mesh_library() {
        for &item in library.get_item_list().as_slice() {
            items += 1;
            library.get_item_shapes(item).hash_u32().hash(hasher);
        }
    }
    let cells = data
        .try_to::<VarDictionary>()
        .ok()
        .and_then(|data| data.get("cells")?.try_to::<PackedInt32Array>().ok());
    // Each cell is three numbers.
    ((cells.map_or(0, |cells| cells.len() / 3) + items * CELLS_PER_ITEM) / CELLS_PER_TICK) as u64
}

/// Visits each shape of each cell, with its transform in the map.
pub fn visit_shapes(map: &Gd<GridMap>, visit: &mut dyn FnMut(&Gd<Shape3D>, Transform3D)) -> Cells {
    let mut cells = Cells::default();
    let Some(library) = map.get_mesh_library() else { return cells };
    let items: HashMap<_, _> =
        library.get_item_list().as_slice().iter().map(|&item| (item, item_shapes(&library, item))).collect();
    let scale = Basis::from_scale(Vector3::splat(map.get_cell_scale()));
    for cell in map.get_used_cells().iter_shared() {
        let placed = Transform3D::new(map.get_cell_item_basis(cell) * scale, map.map_to_local(cell));
        let content = content_of(map, cell);
        cells.0.insert(cell, content);
        for (shape, transform) in items.get(&content.0).into_iter().flatten() {
            visit(shape, placed * *transform);
        }
    }
    cells
}

fn item_shapes(library: &Gd<MeshLibrary>, item: i32) -> Vec<(Gd<Shape3D>, Transform3D)> {
    let entries: Vec<_> = library.get_item_shapes(item).iter_shared().collect();
    let pair = |pair: &[Variant]| Some((pair[0].try_to().ok()?, pair[1].try_to().ok()?));
    entries.chunks_exact(2).filter_map(pair).collect()
}
