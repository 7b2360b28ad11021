//! The line of `name=number` pairs that a benchmark script prints.

use std::fmt;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};

use crate::transcript::Transcript;

/// The figures of one run, in the order printed.
pub struct Figures(Vec<(String, f64)>);

impl Figures {
    /// Reads the last line that holds nothing but figures.
    pub fn read(run: &Transcript) -> Result<Self> {
        run.lines.iter().rev().find_map(|line| Self::parse(line)).context("the run printed no figures")
    }

    fn parse(line: &str) -> Option<Self> {
        let pair = |text: &str| {
            let (name, value) = text.split_once('=')?;
            Some((name.to_owned(), value.parse().ok()?))
        };
        line.split(' ').map(pair).collect::<Option<_>>().map(Self)
    }

    /// Checks that a figure is in the range which shows that the work was done.
    pub fn check(&self, name: &str, range: RangeInclusive<f64>) -> Result<()> {
        let value = self.get(name)?;
        ensure!(range.contains(&value), "{name} is {value}, but must be within {range:?}");
        Ok(())
    }

    /// Adds a figure that follows from others.
    pub fn add(&mut self, name: &str, value: f64) {
        self.0.push((name.to_owned(), value));
    }

    /// One figure.
    pub fn get(&self, name: &str) -> Result<f64> {
        let found = self.0.iter().find(|(candidate, _)| candidate == name);
        found.map(|&(_, value)| value).with_context(|| format!("the run printed no {name}"))
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<_> = self.0.iter().map(|(name, value)| format!("{name}={value}")).collect();
        formatter.write_str(&pairs.join(" "))
    }
}

/// The median of one figure over some runs. Of two middle values it is the higher.
pub fn median(runs: &[Figures], name: &str) -> Result<f64> {
    let mut values = runs.iter().map(|run| run.get(name)).collect::<Result<Vec<_>>>()?;
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().context("there was no run")
}

/// The least and the greatest of one figure over some runs.
pub fn range(runs: &[Figures], name: &str) -> Result<[f64; 2]> {
    let widen = |[least, most]: [f64; 2], run: &Figures| {
        run.get(name).map(|value| [least.min(value), most.max(value)])
    };
    runs.iter().try_fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_figure_has_its_own_median() {
        let runs = ["a=10 b=0.5", "a=2 b=inf", "a=3 b=0.25"].map(|line| Figures::parse(line).unwrap());
        assert_eq!(median(&runs, "a").unwrap(), 3.0);
        assert_eq!(median(&runs, "b").unwrap(), 0.5);
        assert_eq!(range(&runs, "a").unwrap(), [2.0, 10.0]);
        assert!(median(&runs, "c").is_err());
    }

    #[test]
    fn other_lines_are_not_figures() {
        for line in ["", "features=jolt", "listening port=7"] {
            assert!(Figures::parse(line).is_none(), "{line}");
        }
    }
}
