package model

import (
	"maps"
	"reflect"
	"slices"
)

// edit changes the step that is being drawn, and reports whether it found something to change.
type edit func(*drawer) bool

// commonEdits is how many of harmlessEdits, from the start, are drawn twice as often to begin a step.
const commonEdits = 3

var (
	// harmlessEdits must work, unless they happen to touch data.
	harmlessEdits = []edit{
		(*drawer).add, (*drawer).change, (*drawer).replace,
		(*drawer).remove, (*drawer).taint, (*drawer).changeByHand, (*drawer).move, (*drawer).renameStatement,
		(*drawer).split, (*drawer).merge, (*drawer).shift,
	}
	refusableEdits = []edit{(*drawer).renameObject, (*drawer).contradict, (*drawer).orphan}
)

func anyBlock(declaration) bool { return true }

func inState(block declaration) bool { return block.stateLabel != "" }

func (d *drawer) add() bool {
	resource := &d.Resources[d.number(len(d.Resources))]
	isOther := func(block declaration) bool { return block.Resource != resource }
	copies := len(slices.DeleteFunc(slices.Clone(d.after), isOther))
	return (copies == 0 || resource.Statement && copies < maxCopies) && d.addFrom(resource)
}

func (d *drawer) addFrom(resource *Resource) bool {
	block := d.declare(resource)
	d.after = append(d.after, block)
	d.record("add %s", block.label)
	d.addParents(block)
	return true
}

func (d *drawer) addParents(block declaration) {
	for name := d.after.missing(block); name != ""; name = d.after.missing(block) {
		d.addFrom(d.resource(name))
	}
}

func (d *drawer) remove() bool {
	block := d.block(inState)
	if block == nil {
		return false
	}
	d.record("remove %s, with its dependents", block.label)
	d.drop(block.label)
	d.after = d.after.withoutOrphans()
	return true
}

func (d *drawer) drop(label string) {
	d.after = slices.DeleteFunc(d.after, func(block declaration) bool { return block.label == label })
}

// change draws one argument anew, or another variant.
func (d *drawer) change() bool {
	block := d.block(inState)
	if block == nil {
		return false
	}
	other := d.declare(block.Resource)
	names := slices.Sorted(maps.Keys(block.Arguments))
	if len(block.Variants) > 0 {
		names = slices.AppendSeq(names, maps.Keys(block.Variants[block.variant]))
		names = slices.AppendSeq(names, maps.Keys(block.Variants[other.variant]))
		slices.Sort(names)
	}
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return reflect.DeepEqual(block.arguments[name], other.arguments[name])
	})
	if len(names) == 0 {
		return false
	}
	if other.variant == block.variant {
		names = []string{choose(d, names)}
	}
	for _, name := range names {
		block.arguments = block.arguments.with(name, other.arguments[name])
	}
	block.variant = other.variant
	d.record("change %v of %s", names, block.label)
	d.addParents(*block)
	return true
}

func (d *drawer) replace() bool {
	block := d.blockToReplace()
	if block != nil {
		block.replaced = true
		d.record("-replace %s", block.label)
	}
	return block != nil
}

func (d *drawer) taint() bool {
	block := d.blockToReplace()
	if block != nil {
		block.tainted = true
		d.record("taint %s", block.label)
	}
	return block != nil
}

// blockToReplace favours parents, whose replacement has the most to undo.
func (d *drawer) blockToReplace() *declaration {
	onlyParents := d.number(2) == 0
	return d.block(func(block declaration) bool {
		return inState(block) && !block.replaced && !block.tainted && (!onlyParents || d.isParent(block))
	})
}

func (d *drawer) isParent(block declaration) bool {
	livesOn := func(target reference) bool { return target.livesOn && target.resource == block.Name }
	return slices.ContainsFunc(d.after, func(other declaration) bool {
		return slices.ContainsFunc(other.references(), livesOn)
	})
}

func (d *drawer) changeByHand() bool {
	block := d.block(func(block declaration) bool { return inState(block) && len(block.ByHand) > 0 })
	if block == nil || d.byHand != nil {
		return false
	}
	name := choose(d, slices.Sorted(maps.Keys(block.ByHand)))
	change, instance := block.ByHand[name], d.after.instance(*block)
	d.byHand, d.handTarget = func() { change(instance) }, block.stateLabel
	d.record("by hand, to %s: %s", block.label, name)
	return true
}

func (d *drawer) move() bool {
	block := d.block(inState)
	if block != nil {
		block.label = d.label(block.Resource)
		d.record("move %s to %s, with a moved block", block.stateLabel, block.label)
	}
	return block != nil
}

func (d *drawer) renameStatement() bool {
	return d.rename(d.block(func(block declaration) bool { return inState(block) && block.Statement }))
}

func (d *drawer) renameObject() bool {
	d.refusable = true
	return d.rename(d.block(func(block declaration) bool { return inState(block) && !block.Statement }))
}

func (d *drawer) rename(block *declaration) bool {
	if block != nil {
		renamed := d.copyOf(*block)
		d.record("move %s to %s, with no moved block", block.label, renamed.label)
		*block = renamed
	}
	return block != nil
}

// copyOf returns a new block with the same arguments.
func (d *drawer) copyOf(block declaration) declaration {
	label := d.label(block.Resource)
	return declaration{Resource: block.Resource, label: label, variant: block.variant, arguments: block.arguments}
}

// split gives a part of a list to a new block. The rest stays, or gets a new block too.
func (d *drawer) split() bool {
	block := d.block(func(block declaration) bool { return len(block.Splits) > 0 })
	if block == nil {
		return false
	}
	name := choose(d, block.Splits)
	elements := shuffle(d, block.arguments.elements(name))
	if len(elements) < 2 {
		return false
	}
	cut, part, label := 1+d.number(len(elements)-1), d.copyOf(*block), block.label
	part.arguments = block.arguments.with(name, elements[:cut])
	block.arguments = block.arguments.with(name, elements[cut:])
	if d.number(2) == 0 {
		*block = d.copyOf(*block)
	}
	d.record("split %s of %s into %s and %s", name, label, block.label, part.label)
	d.after = append(d.after, part)
	return true
}

// merge makes one block of two. It is one of them, or a new one.
func (d *drawer) merge() bool {
	into, from := d.siblings()
	if from == nil {
		return false
	}
	for _, name := range into.Splits {
		into.gain(name, from.arguments.elements(name))
	}
	label := into.label
	if d.number(2) == 0 {
		*into = d.copyOf(*into)
	}
	d.record("merge %s and %s into %s", label, from.label, into.label)
	d.drop(from.label)
	return true
}

// shift hands an element of a list from one block to another.
func (d *drawer) shift() bool {
	into, from := d.siblings()
	if from == nil {
		return false
	}
	name := choose(d, from.Splits)
	elements := shuffle(d, from.arguments.elements(name))
	if len(elements) < 2 {
		return false
	}
	into.gain(name, elements[:1])
	from.arguments = from.arguments.with(name, elements[1:])
	d.record("shift one of %s from %s to %s", name, from.label, into.label)
	return true
}

// siblings draws two blocks that differ only in what splits. The second is nil if there are none.
func (d *drawer) siblings() (one, other *declaration) {
	if one = d.block(func(block declaration) bool { return len(block.Splits) > 0 }); one == nil {
		return nil, nil
	}
	return one, d.block(func(block declaration) bool {
		return block.Resource == one.Resource && block.label != one.label && reflect.DeepEqual(block.unsplit(), one.unsplit())
	})
}

// contradict declares a resource twice, or draws edits in the hope that the model finds a contradiction.
func (d *drawer) contradict() bool {
	d.refusable, d.contradicts = true, true
	if d.Contradictory != nil && d.number(4) > 0 {
		return choose(d, []edit{(*drawer).add, (*drawer).change})(d)
	}
	block := d.block(anyBlock)
	if block == nil {
		return false
	}
	twin := d.copyOf(*block)
	d.record("declare %s again, as %s", block.label, twin.label)
	d.after = append(d.after, twin)
	return true
}

// orphan removes a parent, and writes its values into the blocks that referred to it.
func (d *drawer) orphan() bool {
	block := d.block(func(block declaration) bool { return !block.Statement && d.isParent(block) })
	if block == nil {
		return false
	}
	for i := range d.after {
		d.after[i].arguments = d.after[i].arguments.rewrite(func(value any) any {
			if target, ok := value.(reference); ok && target.resource == block.Name {
				return d.before.resolve(target)
			}
			return value
		})
	}
	d.refusable, d.orphans = true, true
	d.record("remove %s, and not its dependents", block.label)
	d.drop(block.label)
	return true
}
