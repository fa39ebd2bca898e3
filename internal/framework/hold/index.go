package hold

import "iter"

// Index finds the paths that overlap a given one, in time that grows with
// their number and not with the index's size. The zero value is empty.
type Index[T any] struct {
	entries []indexed[T]
	// Most nodes have one child, and a map for it would take several times the node's own memory.
	firstPart string
	first     *Index[T]
	others    map[string]*Index[T]
}

type indexed[T any] struct {
	path  Path
	value T
}

// NewIndex returns an index of paths that have no values.
func NewIndex(paths []Path) *Index[struct{}] {
	index := &Index[struct{}]{}
	index.Add(struct{}{}, paths...)
	return index
}

// Add files a value under each of the paths.
func (x *Index[T]) Add(value T, paths ...Path) {
	for _, path := range paths {
		node := x
		for _, part := range path {
			node = node.ensureChild(part)
		}
		node.entries = append(node.entries, indexed[T]{path, value})
	}
}

func (x *Index[T]) child(part string) *Index[T] {
	if part == x.firstPart {
		return x.first
	}
	return x.others[part]
}

func (x *Index[T]) ensureChild(part string) *Index[T] {
	if child := x.child(part); child != nil {
		return child
	}
	child := &Index[T]{}
	switch {
	case x.first == nil:
		x.firstPart, x.first = part, child
	case x.others == nil:
		x.others = map[string]*Index[T]{part: child}
	default:
		x.others[part] = child
	}
	return child
}

// Overlapping yields each path that has something in common with the given one, and its value.
func (x *Index[T]) Overlapping(path Path) iter.Seq2[Path, T] {
	return func(yield func(Path, T) bool) { x.walk(path, true, yield) }
}

// Covers reports whether one of its paths stands for all that the given one does.
func (x *Index[T]) Covers(path Path) bool {
	return !x.walk(path, false, func(Path, T) bool { return false })
}

// walk visits the paths that cover rest and, if narrower is set, those that rest covers in some part.
// It returns false if yield did.
func (x *Index[T]) walk(rest Path, narrower bool, yield func(Path, T) bool) bool {
	if x == nil {
		return true
	}
	for _, entry := range x.entries {
		if !yield(entry.path, entry.value) {
			return false
		}
	}
	part := Any
	if len(rest) > 0 {
		part, rest = rest[0], rest[1:]
	}
	switch {
	case part != Any:
		return x.child(part).walk(rest, narrower, yield) && x.child(Any).walk(rest, narrower, yield)
	case !narrower:
		return x.child(Any).walk(rest, narrower, yield)
	}
	for _, child := range x.others {
		if !child.walk(rest, narrower, yield) {
			return false
		}
	}
	return x.first.walk(rest, narrower, yield)
}
