package postgresql

import "slices"

// when returns a clause or a statement if it is wanted, and otherwise nothing.
func when(wanted bool, sql string) string {
	if wanted {
		return sql
	}
	return ""
}

// present drops the statements that when left empty.
func present(statements ...string) []string {
	return slices.DeleteFunc(statements, func(statement string) bool { return statement == "" })
}

// differs reports whether a value that may be left to the server is set, and is not the prior one.
func differs(prior, next string) bool {
	return next != "" && next != prior
}

// parenthesize encloses a user's expression, which may end in a comment.
func parenthesize(expression string) string {
	return "(" + expression + "\n)"
}

// sameElements reports whether two lists hold the same in any order.
func sameElements(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// objectOwner is the owner of an object in a catalog whose columns start with
// prefix. schema is empty for a catalog that has none.
func objectOwner(catalog, prefix, schema, name string) roleSet {
	return roleSet("SELECT " + prefix + "owner FROM " + catalog + " WHERE " + prefix + "name = " + quoteLiteral(name) +
		when(schema != "",
			" AND "+prefix+"namespace = (SELECT oid FROM pg_namespace WHERE nspname = "+quoteLiteral(schema)+")"))
}

// explainDependents says what to do about a drop that other objects stand in the way of.
func explainDependents(err error) error {
	if hasCode(err, codeDependentObjects) {
		return withRemedy(err,
			"Remove what depends on it first. Or, to drop that too, set drop_cascade = true and apply that on its own.")
	}
	return err
}

// waitForLocks lifts a change's limit on waiting, for statements that block nobody or are the user's own.
const waitForLocks = "SET LOCAL lock_timeout TO DEFAULT"
