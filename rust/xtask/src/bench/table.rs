//! Prints results in a form that reads in a terminal and pastes into the docs.

/// What a figure is meant to be. Missing it is reported, and is no error.
#[derive(Clone, Copy)]
pub enum Target {
    /// No less than this.
    AtLeast(f64),
    /// No more than this.
    AtMost(f64),
}

impl Target {
    /// The header for lines made by [`Self::row`].
    pub const HEADER: [&str; 4] = ["Figure", "Measured", "Target", "Met"];

    /// The target in words, and whether `value` meets it.
    pub fn cells(self, value: f64) -> [String; 2] {
        let (words, is_met) = match self {
            Self::AtLeast(limit) => (format!("at least {limit}"), value >= limit),
            Self::AtMost(limit) => (format!("at most {limit}"), value <= limit),
        };
        [words, if is_met { "yes" } else { "NO" }.to_owned()]
    }

    /// A line that sets a figure beside this target.
    pub fn row(self, label: &str, value: f64) -> Vec<String> {
        [label.to_owned(), format!("{value:.2}")].into_iter().chain(self.cells(value)).collect()
    }

    /// The same for a figure that may have an upper limit.
    pub fn row_within(most: Option<f64>, label: &str, value: f64) -> Vec<String> {
        let plain = || vec![label.to_owned(), format!("{value:.2}"), String::new(), String::new()];
        most.map_or_else(plain, |most| Self::AtMost(most).row(label, value))
    }
}

/// Prints a Markdown table with aligned columns.
pub fn print(header: &[&str], rows: &[Vec<String>]) {
    let width =
        |column: usize| rows.iter().map(|row| row[column].len()).fold(header[column].len(), usize::max);
    let widths: Vec<_> = (0..header.len()).map(width).collect();
    let print_row = |row: &[String]| {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        println!("| {} |", cells.join(" | "));
    };
    println!();
    print_row(&header.iter().map(|&title| title.to_owned()).collect::<Vec<_>>());
    print_row(&widths.iter().map(|&width| "-".repeat(width)).collect::<Vec<_>>());
    rows.iter().for_each(|row| print_row(row));
    println!();
}
