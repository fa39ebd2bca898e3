package postgresql

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ApplyAccess makes a policy all the access to its database. previous is the policy that it follows, if any.
// It sends only the difference, and each object's in one transaction.
func (c *Client) ApplyAccess(ctx context.Context, previous, policy AccessPolicy) error {
	rules, err := c.rules(policy)
	if err != nil {
		return err
	}
	previousRules, err := c.rules(previous)
	if err != nil {
		return err
	}
	// The previous policy's columns are read too.
	access, err := c.FindAccess(ctx, AccessPolicy{
		Database: policy.Database, Creators: policy.Creators, Grants: slices.Concat(previous.Grants, policy.Grants),
	})
	if err != nil {
		return err
	}
	if missing := access.missing(policy, rules); len(missing) > 0 {
		return client.Errorf(client.ErrNotFound, "%v", missingObjects(missing)).
			WithRemedy("Nothing was changed. Check the spelling and the letter case. If this configuration creates it, " +
				"refer to its resource or add that to depends_on. If a migration does, run that first.")
	}
	changes := access.changesFor(policy, rules, previousRules)
	if err := c.writeAccess(ctx, policy.Database, changes); err != nil {
		return err
	}
	return c.endSessionsOfFormerGrantees(ctx, policy.Database, losingConnect(changes)...)
}

// RevokeAccess takes away what a policy gives, and what was passed on from that. It gives nothing back to Public.
func (c *Client) RevokeAccess(ctx context.Context, policy AccessPolicy, spares SparesFunc) error {
	access, err := c.FindAccess(ctx, policy)
	if err != nil {
		return err
	}
	changes, err := access.changesWithout(policy, spares)
	if err != nil {
		return err
	}
	if err := c.writeAccess(ctx, policy.Database, changes); err != nil {
		return err
	}
	return c.endSessionsOfFormerGrantees(ctx, policy.Database, losingConnect(changes)...)
}

// losingConnect returns the roles from which the changes revoke CONNECT.
func losingConnect(changes []objectChange) (roles []string) {
	for _, change := range changes {
		for _, edit := range change.edits {
			if edit.step == stepRevoke && edit.privilege == privilegeConnect {
				roles = append(roles, edit.role)
			}
		}
	}
	return roles
}

func (c *Client) writeAccess(ctx context.Context, database string, changes []objectChange) error {
	if len(changes) == 0 {
		return nil
	}
	powers, err := c.findPowers(ctx, database, changes)
	if err != nil {
		return err
	}
	var stuck []string
	for _, change := range changes {
		if o := change.object; !powers[actor{o.Owner, o.Schema}].acts {
			stuck = append(stuck, o.String()+when(!o.future, " (owned by "+o.Owner+")"))
		}
	}
	if len(stuck) > 0 {
		return client.Errorf(client.ErrPermission, "the provider's role cannot act for the owner of %s", abridge(stuck)).
			WithRemedy("Nothing was changed. The provider's role must be a member of that owner, or have the right to grant " +
				"it. Or have the owner make the change, or give the objects another owner.")
	}
	for chunk := range slices.Chunk(changes, objectsPerChange) {
		err := c.apply(ctx, c.accessChange(database, chunk, powers))
		if hasCode(err, codeUndefinedTable, codeUndefinedFunction, codeUndefinedObject, codeInvalidSchemaName) {
			return client.Errorf(client.ErrBusy, "an object was dropped meanwhile: %v", err)
		}
		if err != nil {
			return needs(err, "The provider's role must be able to act for the owners of the objects and of their schemas.")
		}
	}
	return nil
}

// actor is a role, at work on the objects of a schema or on those that are in none.
type actor struct{ role, schema string }

// power says whether the client can get an actor's privileges, and whether it can run a statement as that role.
type power struct{ acts, assumes bool }

func (c *Client) findPowers(ctx context.Context, database string, changes []objectChange) (map[actor]power, error) {
	powers := map[actor]power{}
	for _, change := range changes {
		o := change.object
		powers[actor{o.Owner, o.Schema}] = power{}
		for _, entry := range o.Entries {
			if entry.Grantor != o.Owner {
				powers[actor{entry.Grantor, o.Schema}] = power{}
			}
		}
	}
	var roles, schemas []string
	for who := range powers {
		roles, schemas = append(roles, who.role), append(schemas, who.schema)
	}
	batch := c.newBatch()
	batch.Queue(`
		SELECT a.role, a.schema, `+c.canAct("r.oid", "USAGE")+`,
			`+c.canAct("r.oid", c.setRoleRight())+` AND (n.oid IS NULL OR has_schema_privilege(r.oid, n.oid, 'USAGE'))
		FROM unnest($1::name[], $2::name[]) AS a (role, schema)
			JOIN pg_roles r ON r.rolname = a.role LEFT JOIN pg_namespace n ON n.nspname = a.schema`, roles, schemas).
		Query(func(rows pgx.Rows) error {
			var who actor
			var found power
			_, err := pgx.ForEachRow(rows, []any{&who.role, &who.schema, &found.acts, &found.assumes}, func() error {
				powers[who] = found
				return nil
			})
			return err
		})
	return powers, c.send(ctx, database, batch)
}

// steps returns the edits that carry the change out, in any order.
func (change objectChange) steps() []accessEdit {
	o, edits := change.object, change.edits
	recalls, entries := change.recallPassedOn()
	if len(recalls) > 0 {
		edits = o.editsTo(entries, change.wanted)
	}
	wiped := map[accessRight]bool{}
	for _, edit := range edits {
		if edit.revokes() && edit.column == "" {
			wiped[edit.accessRight] = true
		}
	}
	for right, withOption := range change.wanted {
		switch {
		case right.column == "" || !wiped[accessRight{right.role, "", right.privilege}]:
		case withOption:
			edits = append(edits, accessEdit{accessRight: right, step: stepRegrantOption})
		default:
			edits = append(edits, accessEdit{accessRight: right, step: stepRegrant})
		}
	}
	return append(recalls, edits...)
}

// recallPassedOn removes the entries that the owner did not grant, for each privilege whose revocation involves one.
// It returns the entries that are left, from which the owner then grants what is wanted.
//
// Only its grantor can revoke such an entry, and the client may be unable to act for that role. But the owner can take
// the grantor's privilege with CASCADE. That works only if the grantor has the grant option on the very object or column,
// so it gets that first. It fails if the grantor also has the option through a role, so the grantor revokes too, if it can.
func (change objectChange) recallPassedOn() (edits []accessEdit, left []aclEntry) {
	o := change.object
	passedOn := slices.DeleteFunc(slices.Clone(o.Entries), func(entry aclEntry) bool { return entry.Grantor == o.Owner })
	involved, taken := map[string]bool{}, map[accessRight]bool{}
	for _, entry := range passedOn {
		involved[entry.Privilege] = involved[entry.Privilege] || slices.ContainsFunc(change.edits, func(edit accessEdit) bool {
			return edit.revokes() && edit.privilege == entry.Privilege && (edit.grantor != "" || edit.role == entry.Grantor)
		})
	}
	for _, entry := range passedOn {
		if source := (accessRight{entry.Grantor, entry.Column, entry.Privilege}); involved[entry.Privilege] {
			taken[source] = true
			edits = append(edits, accessEdit{accessRight: source, step: stepLend},
				accessEdit{entry.accessRight(), stepRecall, entry.Grantor}, accessEdit{accessRight: source, step: stepCascade})
		}
	}
	return edits, slices.DeleteFunc(slices.Clone(o.Entries), func(entry aclEntry) bool {
		return involved[entry.Privilege] && entry.Grantor != o.Owner ||
			taken[entry.accessRight()] || taken[accessRight{entry.Grantee, "", entry.Privilege}]
	})
}

// accessStatement is a statement, apart from its objects. as is the role that runs it, if not the client's.
type accessStatement struct {
	// round is 1 from the first revocation on a schema, as a role needs USAGE to name what is in one.
	round                                   int
	step                                    accessStep
	kind                                    ObjectType
	as, defaultsScope, privileges, grantees string
}

// statements returns one for all the roles that need the same on the object.
func (change objectChange) statements(powers map[actor]power) (statements []accessStatement) {
	o := change.object
	common := accessStatement{kind: o.of}
	if o.future {
		common.defaultsScope = "FOR ROLE " + quoteIdentifier(o.Owner) +
			when(o.Schema != "", " IN SCHEMA "+quoteIdentifier(o.Schema))
	} else if powers[actor{o.Owner, o.Schema}].assumes && change.hasOtherGrantors() {
		common.as = o.Owner
	}

	type recipient struct {
		statement accessStatement
		role      string
	}
	privileges := map[recipient][]string{}
	steps := change.steps()
	cascades := slices.ContainsFunc(steps, func(edit accessEdit) bool { return edit.step == stepCascade })
	for _, edit := range steps {
		statement := common
		if statement.step = edit.step; edit.step == stepRecall {
			if common.as == "" || o.namesOtherSchemas() || !powers[actor{edit.grantor, o.Schema}].assumes {
				continue
			}
			statement.as = edit.grantor
		}
		if o.of == ObjectSchema && (cascades || edit.revokes()) {
			statement.round = 1
		}
		key := recipient{statement, edit.role}
		privileges[key] = append(privileges[key], edit.privilege+when(edit.column != "", " ("+quoteIdentifier(edit.column)+")"))
	}
	grantees := map[accessStatement][]string{}
	for key, list := range privileges {
		key.statement.privileges = strings.Join(sortedSet(list), ", ")
		grantees[key.statement] = append(grantees[key.statement], key.role)
	}
	for statement, roles := range grantees {
		statement.grantees = joinMapped(sortedSet(roles), quoteGrantee)
		statements = append(statements, statement)
	}
	return statements
}

// namesOtherSchemas reports whether a routine has an argument whose type is in another schema, so that naming it takes USAGE there.
func (o *accessObject) namesOtherSchemas() bool {
	return slices.ContainsFunc(o.Arguments, func(argument string) bool {
		return !slices.Contains([]string{"", o.Schema + ".", quoteIdentifier(o.Schema) + "."}, typeSchema.FindString(argument))
	})
}

// hasOtherGrantors reports whether any role but the owner has a grant option on the object at some point of the change.
// The client may be a member of that role, and the server might then take it for that role and not for the owner.
func (change objectChange) hasOtherGrantors() bool {
	return slices.ContainsFunc(change.edits, func(edit accessEdit) bool { return edit.step == stepGrantOption }) ||
		slices.ContainsFunc(change.object.Entries, func(entry aclEntry) bool {
			return entry.Grantable || entry.Grantor != change.object.Owner
		})
}

// accessChange has one statement for all the objects that need the same.
func (c *Client) accessChange(database string, changes []objectChange, powers map[actor]power) change {
	references, locks, borrow := map[accessStatement][]string{}, map[string]bool{}, map[roleSet]bool{}
	for _, change := range changes {
		o := change.object
		for _, statement := range change.statements(powers) {
			references[statement] = append(references[statement], o.reference(o.of))
			borrow[roleNamed(cmp.Or(statement.as, o.Owner))] = true
		}
		borrow[roleNamed(o.Owner)] = true
		if o.future {
			locks[describe("default privileges of", o.Owner)] = true
		} else if o.of != ObjectDatabase {
			locks[describe("schema", o.schemaName())], borrow[schemaOwner(o.schemaName())] = true, true
		}
		if o.namesOtherSchemas() {
			borrow[roleSet("SELECT nspowner FROM pg_namespace WHERE "+userSchema("nspname"))] = true
		}
	}

	result := change{
		database: database, long: true, locks: slices.Collect(maps.Keys(locks)), borrow: slices.Sorted(maps.Keys(borrow)),
	}
	for _, statement := range slices.SortedFunc(maps.Keys(references), compareAccessStatements) {
		assumed := statement.as != ""
		result.statements = append(result.statements, present(when(assumed, c.setRole(statement.as)),
			statement.sql(references[statement]), when(assumed, c.setRole("")))...)
	}
	if changes[len(changes)-1].object.of == ObjectDatabase {
		result.statements = append(result.statements, c.keepConnect(database)...)
	}
	return result
}

func compareAccessStatements(a, b accessStatement) int {
	return cmp.Or(cmp.Compare(a.round, b.round), cmp.Compare(a.step, b.step), cmp.Compare(a.kind, b.kind), cmp.Compare(a.as, b.as),
		cmp.Compare(a.defaultsScope, b.defaultsScope), cmp.Compare(a.privileges, b.privileges), cmp.Compare(a.grantees, b.grantees))
}

func (s accessStatement) sql(references []string) string {
	const grant, revoke = "GRANT %s ON %s TO %s", "REVOKE %s ON %s FROM %s"
	format := [...]string{
		stepLend:          grant + " WITH GRANT OPTION",
		stepRecall:        revoke + " CASCADE",
		stepCascade:       revoke + " CASCADE",
		stepGrant:         grant,
		stepGrantOption:   grant + " WITH GRANT OPTION",
		stepRevokeOption:  "REVOKE GRANT OPTION FOR %s ON %s FROM %s",
		stepRevoke:        revoke,
		stepRegrant:       grant,
		stepRegrantOption: grant + " WITH GRANT OPTION",
	}[s.step]
	if s.defaultsScope != "" {
		return "ALTER DEFAULT PRIVILEGES " + s.defaultsScope + " " +
			fmt.Sprintf(format, s.privileges, s.kind.keyword()+"S", s.grantees)
	}
	return fmt.Sprintf(format, s.privileges, s.kind.keyword()+" "+strings.Join(references, ", "), s.grantees)
}
