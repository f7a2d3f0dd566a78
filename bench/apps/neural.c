#include "common.h"
#include <math.h>

enum { INPUTS = 64, CLASSES = 10, BATCH = 16, LAYERS = 3 };
typedef enum { RELU, IDENTITY } Activation;
typedef SPAN_OF(f32) Floats;
typedef struct { f32 pixels[INPUTS]; usize label; } Sample;
typedef SPAN_OF(Sample) Samples;
typedef struct { f32 rate, momentum, decay; } Settings;
typedef struct { f32 loss; u32 correct; } Score;
typedef struct { Floats values, gradients, velocities; } Parameters;
typedef struct { usize inputs, outputs; Activation activation; Parameters weights, biases; Floats output, delta; } Layer;
typedef struct { Layer layers[LAYERS]; } Network;

static f32 uniform(Rng *rng) { return rng_below(rng, 2001) / 1000.0f - 1.0f; }
static f32 dot(Floats a, Floats b) {
    f32 sum = 0;
    for (usize i = 0; i < a.len; i++) sum += ITEM(a, i) * ITEM(b, i);
    return sum;
}
static void add_scaled(Floats target, Floats source, f32 factor) {
    for (usize i = 0; i < target.len; i++) ITEM(target, i) += factor * ITEM(source, i);
}
static usize largest(Floats values) {
    usize best = 0;
    for (usize i = 1; i < values.len; i++) if (ITEM(values, i) > ITEM(values, best)) best = i;
    return best;
}
static void step(Parameters *p, Settings settings) {
    for (usize i = 0; i < p->values.len; i++) {
        f32 gradient = ITEM(p->gradients, i) / BATCH + settings.decay * ITEM(p->values, i);
        ITEM(p->velocities, i) = settings.momentum * ITEM(p->velocities, i) - settings.rate * gradient;
        ITEM(p->values, i) += ITEM(p->velocities, i);
        ITEM(p->gradients, i) = 0;
    }
}
static Parameters parameters(Rng *rng, usize count, f32 spread) {
    Floats values = NEW(Floats, count);
    for (usize i = 0; i < count; i++) ITEM(values, i) = uniform(rng) * spread;
    return (Parameters){values, NEW(Floats, count), NEW(Floats, count)};
}
static void forward(Layer *l, Floats input) {
    for (usize row = 0; row < l->outputs; row++) {
        usize start = row * l->inputs;
        f32 sum = ITEM(l->biases.values, row) + dot(SLICE(Floats, l->weights.values, start, start + l->inputs), input);
        if (l->activation == RELU && sum < 0) sum = 0;
        ITEM(l->output, row) = sum;
    }
}
static void accumulate(Layer *l, Floats input) {
    for (usize row = 0; row < l->outputs; row++) {
        if (l->activation == RELU && ITEM(l->output, row) <= 0) ITEM(l->delta, row) = 0;
        ITEM(l->biases.gradients, row) += ITEM(l->delta, row);
        for (usize column = 0; column < l->inputs; column++)
            ITEM(l->weights.gradients, row * l->inputs + column) += ITEM(l->delta, row) * ITEM(input, column);
    }
}
static void propagate(const Layer *l, Floats earlier) {
    memset(earlier.ptr, 0, earlier.len * sizeof(f32));
    for (usize row = 0; row < l->outputs; row++)
        add_scaled(earlier, SLICE(Floats, l->weights.values, row * l->inputs, (row + 1) * l->inputs), ITEM(l->delta, row));
}
static Layer layer(Rng *rng, usize inputs, usize outputs, Activation activation) {
    Parameters weights = parameters(rng, inputs * outputs, sqrtf(3.0f / inputs));
    Parameters biases = parameters(rng, outputs, 0.01f);
    return (Layer){inputs, outputs, activation, weights, biases, NEW(Floats, outputs), NEW(Floats, outputs)};
}
static usize predict(Network *net, Floats input) {
    forward(&net->layers[0], input);
    for (usize i = 1; i < LAYERS; i++) forward(&ELEM(net->layers, i), ELEM(net->layers, i - 1).output);
    return largest(net->layers[LAYERS - 1].output);
}
static f32 learn(Network *net, Sample *sample) {
    Layer *last = &net->layers[LAYERS - 1];
    for (usize k = 0; k < CLASSES; k++) {
        f32 miss = ITEM(last->output, k);
        if (k == sample->label) miss -= 1;
        ITEM(last->delta, k) = miss;
    }
    for (usize i = LAYERS - 1; i > 0; i--) {
        accumulate(&ELEM(net->layers, i), ELEM(net->layers, i - 1).output);
        propagate(&ELEM(net->layers, i), ELEM(net->layers, i - 1).delta);
    }
    accumulate(&net->layers[0], SPAN(Floats, sample->pixels));
    return dot(last->delta, last->delta);
}
static Score train(Network *net, Samples samples, Settings settings) {
    Score score = {0};
    for (usize at = 0; at < samples.len; at++) {
        Sample *sample = &ITEM(samples, at);
        if (predict(net, SPAN(Floats, sample->pixels)) == sample->label) score.correct++;
        score.loss += learn(net, sample);
        if ((at + 1) % BATCH == 0)
            for (usize i = 0; i < LAYERS; i++) {
                step(&ELEM(net->layers, i).weights, settings);
                step(&ELEM(net->layers, i).biases, settings);
            }
    }
    return score;
}
static void shuffle(Samples items, Rng *rng) {
    for (usize i = 1; i < items.len; i++) {
        u32 other = rng_below(rng, i + 1);
        Sample held = ITEM(items, i);
        ITEM(items, i) = ITEM(items, other);
        ITEM(items, other) = held;
    }
}
static u64 run(u32 size) {
    Rng rng = {19};
    Parameters patterns = parameters(&rng, CLASSES * INPUTS, 0.4f);
    Samples samples = NEW(Samples, 2048);
    for (usize at = 0; at < samples.len; at++) {
        Sample *sample = &ITEM(samples, at);
        sample->label = at % CLASSES;
        for (usize i = 0; i < INPUTS; i++) ELEM(sample->pixels, i) = ITEM(patterns.values, at % CLASSES * INPUTS + i) + uniform(&rng);
    }
    Network net;
    net.layers[0] = layer(&rng, INPUTS, 48, RELU);
    net.layers[1] = layer(&rng, 48, 30, RELU);
    net.layers[2] = layer(&rng, 30, CLASSES, IDENTITY);
    u64 hash = 0;
    for (u32 epoch = 0; epoch < size; epoch++) {
        shuffle(samples, &rng);
        Score score = train(&net, samples, (Settings){0.05f / (1.0f + epoch * 0.1f), 0.9f, 0.0001f});
        hash = mix(mix(hash, score.correct), (u64)(score.loss * 1000.0f));
    }
    return hash;
}
