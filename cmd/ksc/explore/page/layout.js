// A layered drawing of a directed graph, after Sugiyama. An edge has a waypoint in each layer that it
// crosses, so none runs behind a node. One that closes a loop goes up beside the loop's nodes.

const [nodeGap, layerGap, waypointWidth, margin] = [14, 38, 2, 24];

// layOut gives x and y to nodes, which have width, height and succs. It returns the size of the drawing, and the edges as SVG paths.
function layOut(nodes) {
  const {order, edges} = searchDepthFirst(nodes);
  for (const node of order) {
    node.layer ??= 0;
    for (const edge of edges) if (edge.from === node && !edge.isBack) edge.to.layer = Math.max(edge.to.layer ?? 0, node.layer + 1);
  }
  const layers = Array.from({length: largest(nodes, node => node.layer + 1)}, () => []);
  const add = item => {
    const row = layers[item.layer];
    row.push(Object.assign(item, {centre: row.length, ties: []}));
    return item;
  };
  nodes.forEach(add);
  for (const edge of edges) {
    const {from, to, isBack} = edge;
    const [first, last] = isBack ? [to.layer, from.layer] : [from.layer + 1, to.layer - 1];
    edge.waypoints = Array.from({length: last - first + 1}, (_, i) => add({layer: first + i, width: waypointWidth, height: 0}));
    const chain = isBack ? [to, ...edge.waypoints, from] : [from, ...edge.waypoints, to];
    chain.slice(1).forEach((item, i) => tie(chain[i], item));
  }
  placeAcross(layers);

  const items = layers.flat(), left = -largest(items, item => item.width / 2 - item.centre) - margin;
  let y = margin;
  for (const row of layers) {
    const height = largest(row, item => item.height);
    for (const item of row) Object.assign(item, {centre: item.centre - left, x: item.centre - left - item.width / 2, y, floor: y + height});
    y += height + layerGap;
  }
  return {width: largest(items, item => item.x + item.width) + margin, height: y, edges: edges.map(edge => ({...edge, path: pathOf(edge, edges)}))};
}

// searchDepthFirst returns the nodes in reverse postorder, and marks the edges that lead back to an open node.
function searchDepthFirst(nodes) {
  const order = [], edges = [], isOpen = new Map();
  const visit = from => {
    isOpen.set(from, true);
    for (const to of from.succs) {
      edges.push({from, to, isBack: isOpen.get(to) === true});
      if (!isOpen.has(to)) visit(to);
    }
    isOpen.set(from, false);
    order.unshift(from);
  };
  for (const node of nodes) if (!isOpen.has(node)) visit(node);
  return {order, edges};
}

// tie makes two items pull at each other. Within a layer, the waypoint wants to be on the node's right. Long edges pull hardest, to stay straight.
function tie(a, b) {
  const [node, waypoint] = a.succs ? [a, b] : [b, a];
  if (a.layer === b.layer) {
    waypoint.ties.push({to: node, offset: node.width / 2 + nodeGap, weight: 4});
    return;
  }
  const weight = node.succs ? 1 : 4;
  a.ties.push({to: b, offset: 0, weight});
  b.ties.push({to: a, offset: 0, weight});
}

// placeAcross moves each item towards those that it is tied to, sweeping down and up. The order within a layer follows, until the last rounds.
function placeAcross(layers) {
  const [sortingRounds, rounds] = [16, 40];
  for (let round = 0; round < rounds; round++) {
    const direction = round % 2 ? -1 : 1, isSorting = round < sortingRounds;
    for (const row of direction > 0 ? layers : layers.toReversed()) {
      for (const item of row) {
        const behind = item.ties.filter(t => (item.layer - t.to.layer) * direction >= 0), ties = isSorting && behind.length ? behind : item.ties;
        const at = t => (t.to.layer === item.layer ? t.to.wish : t.to.centre) + t.offset;
        item.wish ??= item.centre;
        if (ties.length) item.wish = ties.reduce((sum, t) => sum + t.weight * (at(t) || 0), 0) / ties.reduce((sum, t) => sum + t.weight, 0);
      }
      if (isSorting) row.sort((a, b) => a.wish - b.wish);
      separate(row);
    }
  }
}

// separate puts the items of a row as near to their wishes as their widths allow, by merging neighbours that would overlap.
function separate(row) {
  const groups = [];
  let edge = 0;
  for (const item of row) {
    item.packed = edge + item.width / 2;
    edge += item.width + nodeGap;
    let group = {items: [item], sum: item.wish - item.packed};
    while (groups.length && groups.at(-1).sum / groups.at(-1).items.length > group.sum / group.items.length) {
      const last = groups.pop();
      group = {items: last.items.concat(group.items), sum: last.sum + group.sum};
    }
    groups.push(group);
  }
  for (const {items, sum} of groups) for (const item of items) item.centre = item.packed + sum / items.length;
}

function pathOf(edge, edges) {
  const {from, to, waypoints, isBack} = edge;
  // The edges at one side of a node are spread out in the order of where they lead.
  const port = (node, siblings, towards) => {
    const rank = siblings.toSorted((a, b) => towards(a).centre - towards(b).centre).indexOf(edge);
    return node.centre + (rank - (siblings.length - 1) / 2) * Math.min(36, node.width / (siblings.length + 1));
  };
  let x = port(from, edges.filter(e => e.from === from), e => e.waypoints.at(e.isBack ? -1 : 0) ?? e.to), y = from.floor;
  const end = port(to, edges.filter(e => e.to === to), e => e.waypoints.at(e.isBack ? 0 : -1) ?? e.from);
  let path = `M${x},${from.y + from.height} V${y}`;
  const curve = (nextX, nextY, leaving, arriving) => {
    path += ` C${x},${y + leaving * layerGap * 0.55} ${nextX},${nextY - arriving * layerGap * 0.55} ${nextX},${nextY}`;
    [x, y] = [nextX, nextY];
  };
  let heading = 1;
  for (const point of isBack ? waypoints.toReversed() : waypoints) {
    curve(point.centre, isBack ? point.floor : point.y, heading, heading = isBack ? -1 : 1);
    path += ` V${y = isBack ? point.y : point.floor}`;
  }
  curve(end, to.y - 6, heading, 1);
  return `${path} V${to.y - 1}`;
}
