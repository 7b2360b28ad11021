//! Added settings that exist only in this crate's unit tests.

macro_rules! with_declared_settings {
    ($callback:ident) => {
        crate::with_added_settings! { $callback,
            networked {
                "Test" {
                    /// A number with a rule.
                    test_reach: f32 = 2.0, Rule::Positive, Hint::Plain;
                    /// A choice.
                    test_mode: CcdMode = CcdMode::Substep, Rule::Any, Hint::Plain;
                    /// A value that its rule changes.
                    test_axis: Vec3 = Vec3::Y, Rule::Direction, Hint::Plain;
                }
            }
            local {
                "Test" {
                    /// A count with a rule.
                    test_count: u32 = 4, Rule::Between(1.0, 8.0), Hint::Plain;
                }
            }
        }
    };
}
pub(crate) use with_declared_settings;
