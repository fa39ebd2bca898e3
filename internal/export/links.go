package export

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

// tracer is added to a name to see which of a resource's parents that name stands for.
const tracer = "zq7tracer"

// link gives each resource of one server its references and its depends_on.
func link(ctx context.Context, resources []*resource) error {
	var holders hold.Index[*resource]
	for _, r := range resources {
		holders.Add(r, r.Holds.Paths()...)
	}
	parents := map[*resource][]*resource{}
	for _, r := range resources {
		paths, err := r.kind.Parents(ctx, r.State)
		if err != nil {
			return err
		}
		parents[r] = holdersOf(&holders, paths)
	}
	breakCycles(resources, parents)
	for _, r := range resources {
		if err := r.findReferences(ctx, &holders, parents[r]); err != nil {
			return err
		}
		implied := map[*resource]bool{}
		for _, parent := range slices.Concat(slices.Collect(maps.Values(r.references)), grandparents(r, parents)) {
			implied[parent] = true
		}
		r.dependsOn = slices.DeleteFunc(slices.Clone(parents[r]), func(parent *resource) bool { return implied[parent] })
	}
	return nil
}

// holdersOf returns the resources that hold any of the paths, in a fixed order.
func holdersOf(holders *hold.Index[*resource], paths []hold.Path) (found []*resource) {
	for _, path := range paths {
		for _, holder := range holders.Overlapping(path) {
			found = append(found, holder)
		}
	}
	slices.SortFunc(found, func(a, b *resource) int { return strings.Compare(a.address(), b.address()) })
	return slices.Compact(found)
}

func grandparents(r *resource, parents map[*resource][]*resource) (found []*resource) {
	for _, parent := range parents[r] {
		found = append(found, parents[parent]...)
	}
	return found
}

// breakCycles drops each parent that would close a cycle, which Terraform refuses.
func breakCycles(resources []*resource, parents map[*resource][]*resource) {
	entered, left := map[*resource]bool{}, map[*resource]bool{}
	var visit func(*resource)
	visit = func(r *resource) {
		if entered[r] {
			return
		}
		entered[r] = true
		parents[r] = slices.DeleteFunc(parents[r], func(parent *resource) bool {
			visit(parent)
			return !left[parent]
		})
		left[r] = true
	}
	for _, r := range resources {
		visit(r)
	}
}

// findReferences finds the strings that name a parent. Equal text proves nothing, since a role, a database
// and a schema often share a name. So it changes one attribute at a time, and sees which parents change with it.
func (r *resource) findReferences(ctx context.Context, holders *hold.Index[*resource], parents []*resource) error {
	isParent, isParentName := map[*resource]bool{}, map[string]bool{}
	for _, parent := range parents {
		isParent[parent], isParentName[parent.name()] = true, parent.name() != ""
	}
	if len(parents) == 0 {
		return nil
	}
	candidates, written := map[string]bool{}, map[leaf]bool{}
	r.State.MapLeaves(func(at, text string) string {
		if top, _, _ := strings.Cut(at, "."); isParentName[text] && r.isWritten(top) {
			candidates[at], written[leaf{at, text}] = true, true
		}
		return text
	})

	r.references = map[leaf]*resource{}
	for candidate := range candidates {
		// An attribute that cannot take the tracer, such as a keyword, names no parent.
		paths, _ := r.kind.Parents(ctx, r.State.MapLeaves(func(at, text string) string {
			if at == candidate && isParentName[text] {
				return text + tracer
			}
			return text
		}))
		for _, parent := range holdersOf(holders, traced(paths)) {
			if place := (leaf{candidate, parent.name()}); isParent[parent] && written[place] && r.references[place] == nil {
				r.references[place] = parent
			}
		}
	}
	return ctx.Err()
}

// isWritten reports whether the configuration will have the attribute. A reference that is not written orders nothing.
func (r *resource) isWritten(name string) bool {
	schema := r.kind.Key.Schema
	return !schema.IsComputedOnly(name) && !schema.Defaults().Same(r.State, name)
}

// traced returns, without the tracer, the paths that have it in a name of their own. A schema's path also
// has its database's name, and is dropped for the shorter path of that database.
func traced(paths []hold.Path) (found []hold.Path) {
	shortest := map[string]int{}
	for _, path := range paths {
		if at := slices.IndexFunc(path, hasTracer); at >= 0 && (shortest[path[at]] == 0 || len(path) < shortest[path[at]]) {
			shortest[path[at]] = len(path)
		}
	}
	for _, path := range paths {
		if at := slices.IndexFunc(path, hasTracer); at >= 0 && len(path) == shortest[path[at]] {
			plain := slices.Clone(path)
			for i, part := range plain {
				plain[i] = strings.ReplaceAll(part, tracer, "")
			}
			found = append(found, plain)
		}
	}
	return found
}

func hasTracer(part string) bool { return strings.Contains(part, tracer) }
