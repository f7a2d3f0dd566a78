import errors from "../examples/errors.0";
import hello from "../examples/hello.0";
import mandelbrot from "../examples/mandelbrot.0";
import primes from "../examples/primes.0";
import vectors from "../examples/vectors.0";
import words from "../examples/words.0";
import type { TitledProgram } from "./program.ts";

export const EXAMPLES: readonly TitledProgram[] = [
  { title: "Hello", source: hello, args: "", input: "" },
  { title: "Primes", source: primes, args: "200", input: "" },
  { title: "Mandelbrot", source: mandelbrot, args: "", input: "" },
  { title: "Word count", source: words, args: "", input: "to be or not to be\nthat is the question" },
  { title: "Choices and errors", source: errors, args: "12 + 30 / 7 / 0", input: "" },
  { title: "Vectorised loop", source: vectors, args: "1000", input: "" },
];
