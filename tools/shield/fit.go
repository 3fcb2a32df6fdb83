package main

import (
	"math"

	"guardian/gen/limit"
)

// weightScale turns log-odds into the whole numbers of weights.txt.
const weightScale = 100

// An example is the windows of one text, or a single window of real text.
type example struct {
	windows    [][]int // the concepts of each
	label      float64 // 1 for an injection, and 0 for ordinary text
	importance float64
}

// bestWindow returns the window with the highest score, which is the one that decides whether the text is flagged.
func (e example) bestWindow(weights []float64) (window []int, score float64) {
	score = math.Inf(-1)
	for _, candidate := range e.windows {
		var total float64
		for _, concept := range candidate {
			total += weights[concept]
		}
		if total > score {
			window, score = candidate, total
		}
	}
	return window, score
}

// fit returns each concept's weight in log-odds. It is logistic regression by Adam, with a fixed bias and no weight below 0.
func fit(examples []example, concepts int) []float64 {
	const (
		rounds = 150
		rate   = 0.1
		decay  = 0.3
		bias   = float64(limit.ShieldPassMark) / weightScale
	)
	weights := make([]float64, concepts)
	mean := make([]float64, concepts)
	square := make([]float64, concepts)
	for round := range rounds {
		slope := make([]float64, concepts)
		for _, e := range examples {
			window, score := e.bestWindow(weights)
			residual := e.importance * (1/(1+math.Exp(bias-score)) - e.label)
			for _, c := range window {
				slope[c] += residual
			}
		}
		for c := range weights {
			slope[c] += decay * weights[c]
			mean[c] = 0.8*mean[c] + 0.2*slope[c]
			square[c] = 0.9*square[c] + 0.1*slope[c]*slope[c]
			weights[c] = max(0, weights[c]-rate*(1-float64(round)/rounds)*mean[c]/(math.Sqrt(square[c])+1e-9))
		}
	}
	return weights
}
