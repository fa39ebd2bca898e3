package postgresql

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Words of CREATE FUNCTION. The first of each list is the server's default.
var (
	ArgumentModes = []string{"IN", ModeOut, "INOUT", "VARIADIC"}
	Volatilities  = []string{"VOLATILE", "STABLE", "IMMUTABLE"}
	ParallelModes = []string{"UNSAFE", "RESTRICTED", "SAFE"}
)

// ModeOut is the mode of an argument that is no part of the function's signature.
const ModeOut = "OUT"

// Function is a plain function: no procedure, aggregate or window function.
type Function struct {
	Database, Schema, Name string
	// ArgumentTypes are those of the inputs, as the server writes them. Only reads set it.
	ArgumentTypes []string
	Arguments     []Argument
	// Returns may be empty, for void or for what the output arguments give.
	Returns, Language, Body string
	Volatility, Parallel    string
	Strict, SecurityDefiner bool
	Settings                map[string]string
	// Owner is left to the server when it is empty.
	Owner string
}

// Argument is one of a function's. Its type and its default are SQL.
type Argument struct {
	Name, Type, Mode, Default string
}

// InputTypes returns the types that make up a function's signature.
func InputTypes(arguments []Argument) []string {
	var types []string
	for _, argument := range arguments {
		if argument.Mode != ModeOut {
			types = append(types, argument.Type)
		}
	}
	return types
}

const selectFunctions = `
	SELECT current_database(), nspname, proname,
		ARRAY(SELECT format_type(t, NULL) FROM unnest(proargtypes) AS t),
		(SELECT json_agg(json_build_object(
				'Name', proargnames[i], 'Type', format_type(t, NULL), 'Default', pg_get_function_arg_default(p.oid, i::int),
				'Mode', CASE proargmodes[i] WHEN 'o' THEN 'OUT' WHEN 'b' THEN 'INOUT'
					WHEN 'v' THEN 'VARIADIC' ELSE 'IN' END) ORDER BY i)
			FROM unnest(coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY AS a (t, i)
			WHERE proargmodes[i] IS DISTINCT FROM 't'),
		pg_get_function_result(p.oid), lanname, coalesce(pg_get_function_sqlbody(p.oid), prosrc),
		CASE provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' ELSE 'VOLATILE' END,
		CASE proparallel WHEN 's' THEN 'SAFE' WHEN 'r' THEN 'RESTRICTED' ELSE 'UNSAFE' END,
		proisstrict, prosecdef,
		(SELECT json_object_agg(option_name, option_value) FROM pg_options_to_table(proconfig)),
		pg_get_userbyid(proowner)
	FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
	WHERE prokind = 'f'`

// FindFunction returns the function with those input types, however they are written.
func (c *Client) FindFunction(ctx context.Context, database, schema, name string, types []string) (Function, error) {
	overloads, err := client.Collect(list(ctx, c, database, pgx.RowToStructByPos[Function],
		selectFunctions+" AND nspname = $1 AND proname = $2 AND pronargs = $3", schema, name, len(types)))
	if err != nil {
		return Function{}, err
	}
	sought := describe("function", schema+"."+name+"("+strings.Join(types, ", ")+")")
	for _, same := range []func(stored, written string) bool{sameType, sameBareType} {
		matches := slices.DeleteFunc(slices.Clone(overloads), func(overload Function) bool {
			return !slices.EqualFunc(overload.ArgumentTypes, types, same)
		})
		if len(matches) == 1 {
			return matches[0], nil
		}
		if len(matches) > 1 {
			return Function{}, client.Errorf(nil, "%s could be any of %d", sought, len(matches)).
				WithRemedy("Write each type that is not built in with its schema.")
		}
	}
	return Function{}, client.Errorf(client.ErrNotFound, "%s does not exist", sought)
}

// ListFunctions streams the functions that users wrote in a database, or in all if its name is empty.
func (c *Client) ListFunctions(ctx context.Context, database string) client.Listing[Function] {
	return inDatabases(ctx, c, database, func(database string) client.Listing[Function] {
		return client.Concat(omit[Function](ctx, c, database, unmanagedRoutines()),
			list(ctx, c, database, pgx.RowToStructByPos[Function],
				selectFunctions+" AND probin IS NULL AND "+userSchema("nspname")+`
			AND `+standalone("pg_proc", "p.oid")+` ORDER BY nspname, proname, proargtypes`))
	})
}

// CreateFunction creates a function.
func (c *Client) CreateFunction(ctx context.Context, function Function) error {
	return c.createFunction(ctx, function, func(creating change) change { return creating })
}

// ReplaceFunction drops a function that was read and creates another in its database, in one transaction.
// One with the same signature gets the old one's privileges, and any other is closed to Public if the old one was.
func (c *Client) ReplaceFunction(ctx context.Context, old, next Function, cascade bool) error {
	inputs := InputTypes(next.Arguments)
	target := "FUNCTION " + next.signature(inputs)
	same := old.Schema == next.Schema && old.Name == next.Name && SignatureKey(old.ArgumentTypes) == SignatureKey(inputs)
	const grantee = "CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END"
	entries := func(condition string) string {
		return " FROM pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner))) " +
			"WHERE grantee <> proowner AND " + condition
	}

	restore := "SELECT 'REVOKE ALL ON ' || " + quoteLiteral(target) + " || ' FROM PUBLIC' " +
		"WHERE NOT EXISTS (SELECT" + entries(old.condition()) + " AND grantee = 0)"
	var revokeDefaults string
	if same {
		restore = "SELECT string_agg(format('GRANT EXECUTE ON %s TO %s %s;', " + quoteLiteral(target) + ", " + grantee +
			", CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), '')" + entries(old.condition())
		revokeDefaults = doBlock("BEGIN EXECUTE coalesce((SELECT string_agg(format('REVOKE ALL ON FUNCTION %s FROM %s;', " +
			"pg_proc.oid::regprocedure, " + grantee + "), '')" + entries(old.condition()) + "), ''); END")
	}
	return explainDependents(c.createFunction(ctx, next, func(creating change) change {
		// Grants take the schema's lock, so none is revoked between the reading and the restoring.
		creating.locks = append(creating.locks, describe("schema", old.Schema))
		creating.borrow = append(creating.borrow, roleNamed(old.Owner))
		creating.statements = present(slices.Concat([]string{
			c.prelude(),
			"SELECT set_config('datatier.restore', coalesce((" + restore + "), ''), true)",
			userSearchPath,
			"DROP FUNCTION " + old.signature(old.ArgumentTypes) + when(cascade, " CASCADE"),
		}, creating.statements, []string{
			when(same, c.prelude()), revokeDefaults, when(same, userSearchPath),
			doBlock("BEGIN EXECUTE current_setting('datatier.restore'); END"),
		})...)
		return creating
	}))
}

// createFunction creates a function as its owner, so that the owner's default privileges apply.
// extend may add to the change.
func (c *Client) createFunction(ctx context.Context, function Function, extend func(change) change) error {
	create := "CREATE " + function.definition("")
	err := c.apply(ctx, extend(functionChange(function, c.setRole(function.Owner), create, c.setRole(""))))
	if function.Owner != "" && c.known().superuser && hasCode(err, codeInsufficientPrivilege) {
		// A superuser can also hand a function to a role that could not have made it.
		err = c.apply(ctx, extend(functionChange(function, create, function.handOver())))
	}
	return needs(err, "The function's owner needs CREATE on the schema, and USAGE on the language and the types. "+
		"The provider's role must be able to act as that owner.")
}

// UpdateFunction redefines a function in place, which keeps its grants, its cost and what depends on it.
func (c *Client) UpdateFunction(ctx context.Context, function Function) error {
	existing, err := c.FindFunction(ctx, function.Database, function.Schema, function.Name, InputTypes(function.Arguments))
	if err != nil {
		return err
	}
	function.Returns = cmp.Or(function.Returns, existing.Returns)
	// OR REPLACE resets what it is not told.
	hints, err := one(ctx, c, function.Database, describe("function", function.Name), pgx.RowTo[string], `
		SELECT concat(' COST ', procost::numeric, ' ROWS ' || nullif(prorows, 0)::numeric,
			CASE WHEN proleakproof THEN ' LEAKPROOF' END, ' SUPPORT ' || nullif(prosupport::oid, 0)::regproc)
		FROM pg_proc WHERE `+existing.condition())
	if err != nil {
		return err
	}
	return c.apply(ctx, functionChange(function, "CREATE OR REPLACE "+function.definition(hints),
		when(differs(existing.Owner, function.Owner), function.handOver())))
}

// DropFunction removes the function with those ArgumentTypes, and with cascade whatever uses it.
func (c *Client) DropFunction(ctx context.Context, function Function, cascade bool) error {
	return explainDependents(c.apply(ctx,
		functionChange(function, "DROP FUNCTION "+function.signature(function.ArgumentTypes)+when(cascade, " CASCADE"))))
}

func functionChange(function Function, statements ...string) change {
	return change{
		database: function.Database,
		locks:    []string{"function " + quoteIdentifier(function.Schema, function.Name)},
		borrow: []roleSet{
			schemaOwner(function.Schema), objectOwner("pg_proc", "pro", function.Schema, function.Name),
			roleNamed(function.Owner),
		},
		userNames:  true,
		statements: present(statements...),
	}
}

// condition picks the row of pg_proc by ArgumentTypes.
// It needs the search path of the prelude, under which they were read.
func (f Function) condition() string {
	return "pronamespace = (SELECT oid FROM pg_namespace WHERE nspname = " + quoteLiteral(f.Schema) + ")" +
		" AND proname = " + quoteLiteral(f.Name) +
		" AND oidvectortypes(proargtypes) = " + quoteLiteral(strings.Join(f.ArgumentTypes, ", "))
}

func (f Function) signature(arguments []string) string {
	return quoteIdentifier(f.Schema, f.Name) + "(" + strings.Join(arguments, ", ") + ")"
}

func (f Function) handOver() string {
	return "ALTER FUNCTION " + f.signature(InputTypes(f.Arguments)) + " OWNER TO " + quoteIdentifier(f.Owner)
}

// standardBody matches the two forms that the server parses when the function is
// made. Neither is a statement, so neither can start a body that is kept as text.
var standardBody = regexp.MustCompile(`(?i)^\s*(BEGIN\s+ATOMIC|RETURN)\b`)

func (f Function) definition(hints string) string {
	var arguments []string
	returns := cmp.Or(f.Returns, "void")
	for _, argument := range f.Arguments {
		arguments = append(arguments,
			argument.Mode+" "+when(argument.Name != "", quoteIdentifier(argument.Name)+" ")+argument.Type+
				when(argument.Default != "", " DEFAULT "+parenthesize(argument.Default)))
		if strings.HasSuffix(argument.Mode, ModeOut) {
			returns = f.Returns
		}
	}
	sql := "FUNCTION " + f.signature(arguments) + when(returns != "", " RETURNS "+returns) +
		" LANGUAGE " + quoteIdentifier(f.Language) + " " + f.Volatility + " PARALLEL " + f.Parallel +
		when(f.Strict, " STRICT") + when(f.SecurityDefiner, " SECURITY DEFINER") + hints
	for _, name := range slices.Sorted(maps.Keys(f.Settings)) {
		sql += " SET " + assignment(name, f.Settings[name])
	}
	if f.Language == "sql" && standardBody.MatchString(f.Body) {
		return sql + " " + f.Body
	}
	return sql + " AS " + quoteLiteral(f.Body)
}
