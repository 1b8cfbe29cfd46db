# A neural network with two hidden layers learns to tell three interlocking spirals apart.
# A row of a matrix is a sample, so that each step is a few whole-array expressions.
#
#   ksc run examples/network.ks -- [STEPS [WIDTH]]

struct Layer { weights: [double, 2], bias: [double] };

def newLayer(inputs: int, outputs: int): Layer {
  var weights = zeros(inputs, outputs);
  for i in 0..inputs { for j in 0..outputs { weights[i, j] = (2 * random() - 1) * sqrt(6 / double(inputs + outputs)) } };
  Layer{weights, zeros(outputs)}
};

def (l: Layer) apply(x: [double, 2]): [double, 2] x @ l.weights + l.bias;

# Takes a step down the gradient, given the layer's input and the slope of the loss at its output.
def (l: *Layer) learn(x: [double, 2], slope: [double, 2], rate): void {
  l.weights = l.weights - rate * (transpose(x) @ slope);
  l.bias = l.bias - rate * sum(slope, 0)
};

# A row of the labels has a one for the spiral that the point is on.
struct Samples { points: [double, 2], labels: [double, 2] };

def spirals(count: int): Samples {
  var s = Samples{zeros(count, 2), zeros(count, 3)};
  for i in 0..count {
    var arm = i % 3, radius = 0.2 + 1.8 * random();
    var angle = 2 * pi * double(arm) / 3 + 2.5 * radius + 0.8 * random();
    s.points[i, 0] = radius * cos(angle);
    s.points[i, 1] = radius * sin(angle);
    s.labels[i, arm] = 1
  };
  s
};

def softmax(scores: [double, 2]): [double, 2] {
  var odds = exp(scores);
  transpose(transpose(odds) / sum(odds, 1))
};

def report(step: int, chances: [double, 2], labels: [double, 2]): void {
  var ofTruth = sum(chances * labels, 1), count = double(len(labels));
  println("step", padLeft(string(step), 5), " loss", fixed(-sum(log(ofTruth)) / count, 4), " right", fixed(100 * sum(ofTruth > 0.5) / count, 1) + "%")
};

def run(): void {
  var data = spirals(384), steps = int(argument(0, "400")), width = int(argument(1, "32"));
  var first = newLayer(2, width), second = newLayer(width, width), last = newLayer(width, 3);
  var rate = 0.25 / double(len(data.points));
  for step in 0..steps + 1 {
    var a = tanh(first.apply(data.points));
    var b = tanh(second.apply(a));
    var chances = softmax(last.apply(b));
    if step % max(steps / 5, 1) == 0 then report(step, chances, data.labels);

    var atLast = chances - data.labels;
    var atSecond = (atLast @ transpose(last.weights)) * (1 - b * b);
    var atFirst = (atSecond @ transpose(second.weights)) * (1 - a * a);
    last.learn(b, atLast, rate);
    second.learn(a, atSecond, rate);
    first.learn(data.points, atFirst, rate)
  }
};

run();
