//! A prediction as a table with bars, and as a picture.

use std::fmt::Write;

/// The letters in a bar of full efficiency.
const BAR: f64 = 30.0;
/// A panel's drawing area, and the margin around it.
const SIZE: (f64, f64) = (300.0, 220.0);
const MARGIN: f64 = 60.0;

#[derive(Clone, Copy)]
pub struct Point {
    pub ranks: u32,
    pub seconds: f64,
    pub speed_up: f64,
}

pub const TITLES: &str = " ranks   time (s)   speed-up   efficiency\n";

impl Point {
    fn efficiency(&self) -> f64 {
        self.speed_up / f64::from(self.ranks)
    }

    pub fn row(&self) -> String {
        let Self { ranks, seconds, speed_up } = self;
        let bar = "#".repeat((self.efficiency().min(1.5) * BAR).round() as usize);
        format!("{ranks:>6} {seconds:>10.5} {speed_up:>10.2} {:>11.1}%  {bar}\n", 100.0 * self.efficiency())
    }
}

/// Speed-up and efficiency over the number of ranks, each beside its ideal. `title` must need no escapes.
pub fn svg(title: &str, points: &[Point]) -> String {
    let (panel, height) = (SIZE.0 + 2.0 * MARGIN, SIZE.1 + 2.5 * MARGIN);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {height}" font-family="sans-serif" font-size="12" text-anchor="middle">
<rect width="100%" height="100%" fill="white"/><text x="{panel}" y="24" font-size="14">{title}</text>
"#,
        2.0 * panel
    );
    let speed_ups: Vec<_> = points.iter().map(|it| (it.ranks, it.speed_up, f64::from(it.ranks))).collect();
    let efficiencies: Vec<_> = points.iter().map(|it| (it.ranks, 100.0 * it.efficiency(), 100.0)).collect();
    draw_panel(&mut svg, MARGIN, "simulated speed-up", &speed_ups);
    draw_panel(&mut svg, panel + MARGIN, "simulated efficiency (%)", &efficiencies);
    svg + "</svg>\n"
}

/// Each value comes with its number of ranks and its ideal. The axis of ranks is logarithmic.
fn draw_panel(svg: &mut String, left: f64, title: &str, values: &[(u32, f64, f64)]) {
    let (width, height) = SIZE;
    let most_ranks = values.iter().map(|it| it.0).fold(2, u32::max);
    let top = values.iter().map(|it| it.1.max(it.2)).fold(1.0, f64::max);
    let x = |ranks: u32| width * f64::from(ranks).log(most_ranks.into());
    let y = |value: f64| height * (1.0 - value / top);
    let line = |of: fn(&(u32, f64, f64)) -> f64| -> String {
        values.iter().map(|it| format!("{:.1},{:.1} ", x(it.0), y(of(it)))).collect()
    };
    _ = writeln!(
        svg,
        r##"<g transform="translate({left} {})"><text x="{middle}" y="-24">{title}</text>
<path d="M0 0V{height}H{width}" fill="none" stroke="black"/><text x="{middle}" y="{}">ranks</text>
<text x="-18" y="4">{top:.0}</text><text x="-18" y="{height}">0</text>
<polyline points="{}" fill="none" stroke="gray" stroke-dasharray="4"/>
<polyline points="{}" fill="none" stroke="#1f5fa8" stroke-width="2"/>"##,
        1.3 * MARGIN,
        height + 36.0,
        line(|it| it.2),
        line(|it| it.1),
        middle = width / 2.0
    );
    for &(ranks, value, _) in values {
        let (x, y) = (x(ranks), y(value));
        _ = write!(svg, r##"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="#1f5fa8"/>"##);
        _ = write!(svg, r#"<text x="{x:.1}" y="{:.1}">{value:.1}</text>"#, y - 8.0);
        _ = writeln!(svg, r#"<text x="{x:.1}" y="{}">{ranks}</text>"#, height + 16.0);
    }
    *svg += "</g>\n";
}
