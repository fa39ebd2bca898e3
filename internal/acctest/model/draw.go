package model

import (
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"
)

const (
	maxEdits = 3
	// maxCopies is how many blocks an addition lets one statement have.
	maxCopies = 3
	// One step in riskOdds lets ordinary edits run into a guard. With more, few steps would reach the server.
	riskOdds = 5
	// attempts bounds the search for an edit that fits the configuration.
	attempts = 40
)

// drawer draws steps. Each has a seed of its own, so rapid never shrinks, which would take hours with a real CLI.
type drawer struct {
	step
	t *rapid.T
	// deck holds the kinds of edit that have not begun a step yet. So a short run tries nearly all.
	deck   []edit
	labels int
}

// draw returns the step that fill makes of the configuration.
func (d *drawer) draw(seed int, before configuration, fill func()) step {
	return rapid.Custom(func(t *rapid.T) step {
		d.t = t
		d.step = step{Model: d.Model, keys: d.keys, before: before, after: slices.Clone(before)}
		d.parallelism = choose(d, []int{1, 10})
		fill()
		return d.step
	}).Example(seed)
}

// first declares all that holds data, and much of the rest.
func (d *drawer) first() {
	for i := range d.Resources {
		if resource := &d.Resources[i]; resource.HoldsData {
			d.try(func(d *drawer) bool { return d.after.index(resource.Name) >= 0 || d.addFrom(resource) })
		}
	}
	for range len(d.Resources) * 2 / 3 {
		d.try((*drawer).add)
	}
	// So that there is something to merge.
	d.try((*drawer).split)
}

func (d *drawer) next() {
	for len(d.edits) == 0 {
		if len(d.deck) == 0 {
			d.deck = shuffle(d, slices.Concat(harmlessEdits, harmlessEdits[:commonEdits], refusableEdits))
		}
		d.refusable = d.number(riskOdds) == 0
		d.try(d.deck[0])
		d.deck = d.deck[1:]
	}
	// An edit beside one that is refused is only rolled back, and one beside an orphan could give it a parent again.
	if d.orphans || len(d.refusals()) > 0 && d.number(4) > 0 {
		return
	}
	for range d.number(maxEdits) {
		d.try(choose(d, harmlessEdits))
	}
}

// last removes all but what holds data.
func (d *drawer) last() {
	d.after = slices.DeleteFunc(d.after, func(block declaration) bool { return !block.HoldsData })
	for i := 0; i < len(d.after); i++ {
		for name := d.after.missing(d.after[i]); name != ""; name = d.after.missing(d.after[i]) {
			d.after = append(d.after, d.before[d.before.index(name)])
		}
	}
	d.record("remove all that holds no data")
}

// try repeats an edit until it gives a step that can be judged, or else leaves the step as it was.
func (d *drawer) try(apply edit) {
	saved := d.step
	for range attempts {
		d.after, d.edits = slices.Clone(saved.after), slices.Clone(saved.edits)
		if apply(d) && d.sound() {
			return
		}
		d.step = saved
	}
}

func (d *drawer) sound() bool {
	return d.contradictory() == d.contradicts &&
		(d.refusable || len(d.refusals()) == 0) &&
		(d.byHand == nil || d.repairsByHand()) &&
		(d.Avoid == nil || !d.Avoid(d.before.config(), d.after.config()))
}

// declare draws a new block.
func (d *drawer) declare(resource *Resource) declaration {
	block := declaration{Resource: resource, label: d.label(resource)}
	arguments := Arguments{}
	maps.Copy(arguments, resource.Arguments)
	if len(resource.Variants) > 0 {
		block.variant = d.number(len(resource.Variants))
		maps.Copy(arguments, resource.Variants[block.variant])
	}
	block.arguments = arguments.rewrite(d.decide)
	return block
}

// label begins with any letter, since Terraform sorts by address.
func (d *drawer) label(resource *Resource) string {
	d.labels++
	return fmt.Sprintf("%c%d_%s", 'a'+d.number(26), d.labels, resource.Name)
}

func (d *drawer) decide(value any) any {
	switch choices := value.(type) {
	case oneOf:
		return rewrite(choose(d, choices), d.decide)
	case someOf:
		certain, chosen := d.number(len(choices)), []any{}
		for i, choice := range choices {
			if i == certain || d.number(2) == 0 {
				chosen = append(chosen, choice)
			}
		}
		return rewrite(chosen, d.decide)
	}
	return value
}

// number draws one below n. It is made of bits, as rapid's own numbers and samples favour the small ones.
func (d *drawer) number(n int) int {
	drawn := 0
	for range 16 {
		drawn *= 2
		if rapid.Bool().Draw(d.t, "bit") {
			drawn++
		}
	}
	return drawn % n
}

// block draws one of the configuration's that fits, or returns nil.
func (d *drawer) block(fits func(declaration) bool) *declaration {
	var fitting []*declaration
	for i := range d.after {
		if fits(d.after[i]) {
			fitting = append(fitting, &d.after[i])
		}
	}
	return choose(d, fitting)
}

// choose returns the zero value if there is no choice.
func choose[T any](d *drawer, choices []T) (chosen T) {
	if len(choices) == 0 {
		return chosen
	}
	return choices[d.number(len(choices))]
}

func shuffle[T any](d *drawer, values []T) []T {
	shuffled := make([]T, 0, len(values))
	for i, value := range values {
		shuffled = slices.Insert(shuffled, d.number(i+1), value)
	}
	return shuffled
}
