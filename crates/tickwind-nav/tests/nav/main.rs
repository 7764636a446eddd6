//! Paths, against brute force.

mod links;
mod maps;
mod meshes;
mod scatter;
mod tiles;

/// Dijkstra's algorithm from node 0 to node 1, over every pair that has a `length`.
fn brute_force(nodes: usize, length: impl Fn(usize, usize) -> Option<f32>) -> Option<f32> {
    let (mut costs, mut done) = (vec![f32::INFINITY; nodes], vec![false; nodes]);
    costs[0] = 0.0;
    loop {
        let open = (0..nodes).filter(|&node| !done[node] && costs[node].is_finite());
        let next = open.min_by(|&a, &b| costs[a].total_cmp(&costs[b]))?;
        if next == 1 {
            return Some(costs[1]);
        }
        done[next] = true;
        for other in (0..nodes).filter(|&other| !done[other]) {
            let cost = length(next, other).map(|length| costs[next] + length);
            costs[other] = cost.filter(|&cost| cost < costs[other]).unwrap_or(costs[other]);
        }
    }
}
