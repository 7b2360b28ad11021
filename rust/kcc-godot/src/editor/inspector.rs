//! Under Networked Properties in the inspector: the script's variables and its children's, to tick.

use godot::classes::control::SizeFlags;
use godot::classes::text_server::{AutowrapMode, OverrunBehavior};
use godot::classes::{
    CheckBox, EditorInspectorPlugin, EditorProperty, GridContainer, IEditorInspectorPlugin, IEditorProperty,
    Label,
};
use godot::global::HorizontalAlignment;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};
use kcc_core::data::runs::Marks;

use crate::script::{Listing, networkable_variables};

const PROPERTY: &str = "networked_properties";
const CLASSES: [&str; 3] = ["KinematicCharacterController", "KCCEntity", "KCCProcessor"];
/// Each mark with its column's heading and its tooltip.
const COLUMNS: [(Marks, &str, &str); 2] = [
    (Marks::OWNER_ONLY, "Owner\nOnly", "Send it only to the player who controls the character."),
    (Marks::NO_BLEND, "No\nBlend", "Change it with the tick, and never show a value in between."),
];

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorInspectorPlugin)]
pub struct KCCInspectorPlugin {
    base: Base<EditorInspectorPlugin>,
}

#[godot_api]
impl IEditorInspectorPlugin for KCCInspectorPlugin {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| CLASSES.iter().any(|&class| object.is_class(class)))
    }

    /// The engine's own editor stays, for what is not offered: a child's engine property, or a child that comes later.
    fn parse_property(
        &mut self,
        object: Option<Gd<Object>>,
        _: VariantType,
        name: GString,
        _: PropertyHint,
        _: GString,
        _: PropertyUsageFlags,
        _: bool,
    ) -> bool {
        if name == PROPERTY && object.is_some_and(|object| !networkable_variables(&object).is_empty()) {
            let picker = KCCVariablePicker::new_alloc();
            self.base_mut()
                .add_property_editor_ex(PROPERTY, &picker)
                .add_to_end(true)
                .label("Variables")
                .done();
        }
        false
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorProperty)]
struct KCCVariablePicker {
    grid: Option<Gd<GridContainer>>,
    /// Each variable, with its own box and those of its marks.
    rows: Vec<(String, Gd<CheckBox>, [Gd<CheckBox>; 2])>,
    base: Base<EditorProperty>,
}

#[godot_api]
impl IEditorProperty for KCCVariablePicker {
    fn update_property(&mut self) {
        let Some(object) = self.base_mut().get_edited_object() else { return };
        let names = networkable_variables(&object);
        if self.rows.iter().map(|row| &row.0).ne(&names) {
            self.build(names);
        }
        let listed: Vec<_> = entries_of(&object).as_slice().iter().flat_map(Listing::parse).collect();
        let is_read_only = self.base().is_read_only();
        for (name, own, marks) in &mut self.rows {
            let listing = listed.iter().find(|listing| listing.name == *name);
            own.set_pressed_no_signal(listing.is_some());
            own.set_disabled(is_read_only);
            for (check_box, (mark, ..)) in marks.iter_mut().zip(COLUMNS) {
                check_box.set_pressed_no_signal(listing.is_some_and(|listing| listing.marks.contains(mark)));
                check_box.set_disabled(is_read_only || listing.is_none());
            }
        }
    }
}

#[godot_api]
impl KCCVariablePicker {
    /// Rewrites one variable's entry from its boxes. The others stay as they were typed.
    #[func(gd_self)]
    fn apply_row(this: Gd<Self>, row: u32) {
        let Some((name, own, boxes)) = this.bind().rows.get(row as usize).cloned() else { return };
        let Some(object) = this.get_edited_object() else { return };
        let ticked = boxes.iter().zip(COLUMNS).filter(|(check_box, _)| check_box.is_pressed());
        let listing = Listing { name, marks: ticked.map(|(_, column)| column.0).collect() };
        let is_own = |entry: &GString| Listing::parse(entry).is_ok_and(|other| other.name == listing.name);
        let mut entries = entries_of(&object).to_vec();
        let place = entries.iter().position(is_own).unwrap_or(entries.len());
        entries.retain(|entry| !is_own(entry));
        if own.is_pressed() {
            entries.insert(place, GString::from(&listing.to_string()));
        }
        this.upcast::<EditorProperty>()
            .emit_changed(PROPERTY, &PackedStringArray::from(entries).to_variant());
    }

    fn build(&mut self, names: Vec<String>) {
        let mut grid = GridContainer::new_alloc();
        grid.set_columns(1 + COLUMNS.len() as i32);
        add_headings(&mut grid, ["", COLUMNS[0].1, COLUMNS[1].1]);
        let mut last_path = String::new();
        let apply = self.base().callable("apply_row");
        let rows = names.into_iter().zip(0_u32..).map(|(name, row)| {
            // The dock is narrow, so a child's path has a row of its own.
            let (path, variable) = name.split_once(':').unwrap_or(("", &name));
            if last_path != path {
                add_headings(&mut grid, [path, "", ""]);
                path.clone_into(&mut last_path);
            }
            let mut add_box = |tooltip: &str, size_flags| {
                let mut check_box = CheckBox::new_alloc();
                check_box.set_tooltip_text(tooltip);
                check_box.set_h_size_flags(size_flags);
                check_box.connect("pressed", &apply.bind(&[row.to_variant()]));
                grid.add_child(&check_box);
                check_box
            };
            let mut own = add_box(&format!("Send {name} and roll it back."), SizeFlags::EXPAND_FILL);
            own.set_text(variable);
            own.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
            let marks = COLUMNS.map(|column| add_box(column.2, SizeFlags::SHRINK_CENTER));
            (name, own, marks)
        });
        self.rows = rows.collect();
        self.grid.replace(grid.clone()).into_iter().for_each(|mut old| old.queue_free());
        self.base_mut().add_child(&grid);
        self.base_mut().set_bottom_editor(&grid);
    }
}

fn add_headings(grid: &mut Gd<GridContainer>, headings: [&str; 1 + COLUMNS.len()]) {
    for (column, heading) in headings.into_iter().enumerate() {
        let mut label = Label::new_alloc();
        label.set_text(heading);
        if column == 0 {
            label.set_autowrap_mode(AutowrapMode::WORD_SMART);
        } else {
            label.set_horizontal_alignment(HorizontalAlignment::CENTER);
        }
        grid.add_child(&label);
    }
}

fn entries_of(object: &Gd<Object>) -> PackedStringArray {
    object.get(PROPERTY).try_to().unwrap_or_default()
}
