//! Prints results in a form that reads in a terminal and pastes into the docs.

/// Prints a Markdown table with aligned columns.
pub fn print(header: &[String], rows: &[Vec<String>]) {
    let width =
        |column: usize| rows.iter().map(|row| row[column].len()).fold(header[column].len(), usize::max);
    let widths: Vec<_> = (0..header.len()).map(width).collect();
    let print_row = |row: &[String]| {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        println!("| {} |", cells.join(" | "));
    };
    println!();
    print_row(header);
    print_row(&widths.iter().map(|&width| "-".repeat(width)).collect::<Vec<_>>());
    rows.iter().for_each(|row| print_row(row));
    println!();
}
