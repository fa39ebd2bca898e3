package postgresql

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

// The grant block of an access policy.

const (
	attrAllSchemas = "all_schemas"
	attrCreators   = "creators"
	attrExcept     = "except"
	attrGrant      = "grant"
)

type accessGrantModel struct {
	Role               types.String
	DatabasePrivileges types.Set
	Schemas            types.Set
	AllSchemas         types.Bool
	SchemaPrivileges   types.Set
	TablePrivileges    types.Set
	SequencePrivileges types.Set
	RoutinePrivileges  types.Set
	Objects            types.List
	Except             types.Set
	Columns            types.Set
	Creators           types.Set
	WithGrantOption    types.Bool
}

var (
	notPublic = attribute.Check(func(role string) error {
		if role == postgresql.Public {
			return errors.New("it must be a role, and public stands for all of them")
		}
		return nil
	})
	notSystemSchema = attribute.Check(func(name string) error {
		if postgresql.IsSystemSchema(name) {
			return fmt.Errorf("a policy leaves the system schema %q alone: use datatier_postgresql_grant", name)
		}
		return nil
	})
)

// accessGrantBlock is a list, as the Plugin Framework takes quadratic time over a set of hundreds of blocks.
func accessGrantBlock() schema.Block {
	privileges := func(objects string, kind postgresql.ObjectType) schema.SetAttribute {
		return attribute.StringSet(fmt.Sprintf("The privileges on %s, in any letter case: `%s` or `ALL`.",
			objects, strings.Join(kind.Privileges(), "`, `")))
	}
	objectName := attribute.Check(postgresql.ValidateObjectName)
	return schema.ListNestedBlock{
		MarkdownDescription: "Some privileges of one role. Blocks add up, in any order. With none, only owners have access.",
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			attrRole:              granteeAttribute(),
			"database_privileges": privileges("the database", postgresql.ObjectDatabase),
			attrSchemas: attribute.StringSet("The schemas that the block is about. "+
				"All but `database_privileges` need this or `all_schemas`.", validName, notSystemSchema),
			attrAllSchemas: attribute.OptionalBool("Whether the block is about every schema, including later ones, " +
				"in place of `schemas`. Defaults to `false`."),
			"schema_privileges":   privileges("the schemas", postgresql.ObjectSchema),
			"table_privileges":    privileges("their tables and views", postgresql.ObjectTable),
			"sequence_privileges": privileges("their sequences", postgresql.ObjectSequence),
			"routine_privileges":  privileges("their functions and procedures", postgresql.ObjectRoutine),
			attrObjects: attribute.LongStringSet("The only tables, sequences and routines that the block covers, unquoted and "+
				"without the schema. Each must exist in one of the schemas at least. A routine is `name(type, ...)`, "+
				"or a bare name for all that have it. Unset, all in the schemas. An empty set is refused.", objectName),
			attrExcept: attribute.StringSet("The tables, sequences and routines that the block leaves out, written as in "+
				"`objects`, or as `schema.name` for one schema's. A table's partitions are left out with it. "+
				"One that a creator makes later gets the privileges at first, and the next plan shows that as drift. "+
				"The plan fails if a name misses an object only by letter case, or if a rename would open one.", notEmpty),
			attrColumns: attribute.StringSet("The only columns that `table_privileges` cover, in each table of `objects`. "+
				"An empty set is refused.", validName),
			attrCreators: attribute.StringSet("The roles whose later objects get this block's privileges, "+
				"in place of the policy's `creators`. Empty, nobody's do.", validName, notPublic),
			attrWithGrantOption: attribute.OptionalBool("Whether the role may pass the privileges on. " +
				"What it passes on is drift, unless a block gives that too. Defaults to `false`."),
		}},
	}
}

// accessGrantModels reads the blocks without reflection, which is slow for hundreds. An unknown one is left out.
func accessGrantModels(blocks types.List) (models []accessGrantModel) {
	for _, element := range blocks.Elements() {
		block, ok := element.(types.Object)
		if !ok || block.IsUnknown() {
			continue
		}
		var model accessGrantModel
		values := block.Attributes()
		model.Role, _ = values[attrRole].(types.String)
		model.Objects, _ = values[attrObjects].(types.List)
		model.AllSchemas, _ = values[attrAllSchemas].(types.Bool)
		model.WithGrantOption, _ = values[attrWithGrantOption].(types.Bool)
		for name, field := range model.sets() {
			*field, _ = values[name].(types.Set)
		}
		models = append(models, model)
	}
	return models
}

// sets returns the fields that are sets, by attribute.
func (m *accessGrantModel) sets() map[string]*types.Set {
	sets := map[string]*types.Set{
		attrSchemas: &m.Schemas, attrExcept: &m.Except, attrColumns: &m.Columns, attrCreators: &m.Creators,
	}
	for kind, field := range m.privileges() {
		sets[privilegesOn(kind)] = field
	}
	return sets
}

func (m *accessGrantModel) privileges() map[postgresql.ObjectType]*types.Set {
	return map[postgresql.ObjectType]*types.Set{
		postgresql.ObjectDatabase: &m.DatabasePrivileges, postgresql.ObjectSchema: &m.SchemaPrivileges,
		postgresql.ObjectTable: &m.TablePrivileges, postgresql.ObjectSequence: &m.SequencePrivileges,
		postgresql.ObjectRoutine: &m.RoutinePrivileges,
	}
}

func (m *accessGrantModel) isKnown() bool {
	for _, field := range m.sets() {
		if !convert.Known(*field) {
			return false
		}
	}
	return convert.Known(m.Role, m.AllSchemas, m.Objects, m.WithGrantOption)
}

func (m *accessGrantModel) validate() error {
	grant := m.expand()
	for _, kind := range postgresql.AccessKinds {
		if err := grant.Target(kind).ValidatePrivileges(grant.Privileges[kind]); err != nil {
			return err
		}
		if kind != postgresql.ObjectDatabase && len(grant.Privileges[kind]) > 0 &&
			m.Schemas.IsNull() && !m.AllSchemas.IsUnknown() && !grant.AllSchemas {
			return fmt.Errorf("%s_privileges needs schemas, or all_schemas = true", kind)
		}
	}
	onObjects := !m.TablePrivileges.IsNull() || !m.SequencePrivileges.IsNull() || !m.RoutinePrivileges.IsNull()
	switch {
	case grant.AllSchemas && len(grant.Schemas) > 0:
		return errors.New("set either schemas or all_schemas")
	case convert.IsEmpty(m.Objects):
		return errors.New("objects is empty: leave it out for every object in the schemas. For none, leave out the block")
	case convert.IsEmpty(m.Columns):
		return errors.New("columns is empty: leave it out for the whole table. For none, leave out the block")
	case len(grant.Columns) > 0 && (m.Objects.IsNull() || m.TablePrivileges.IsNull()):
		return errors.New("columns needs objects and table_privileges")
	case len(grant.Objects) > 0 && !onObjects:
		return errors.New("objects needs table_privileges, sequence_privileges or routine_privileges")
	case len(grant.Objects) > 0 && len(grant.Creators) > 0:
		return errors.New("a block with objects covers only those, so it takes no creators")
	case grant.Role == postgresql.Public && grant.WithGrantOption:
		return errors.New("the grant option can be given to a role, but not to public")
	}
	return nil
}

func (m *accessGrantModel) expand() postgresql.AccessGrant {
	grant := postgresql.AccessGrant{
		Role:            m.Role.ValueString(),
		Privileges:      map[postgresql.ObjectType][]string{},
		WithGrantOption: m.WithGrantOption.ValueBool(),
		Schemas:         convert.Strings(m.Schemas),
		AllSchemas:      m.AllSchemas.ValueBool(),
		Objects:         convert.Strings(m.Objects),
		Except:          convert.Strings(m.Except),
		Columns:         convert.Strings(m.Columns),
	}
	for kind, field := range m.privileges() {
		grant.Privileges[kind] = convert.Strings(*field)
	}
	if !m.Creators.IsNull() {
		grant.Creators = append([]string{}, convert.Strings(m.Creators)...)
	}
	return grant
}

func flattenAccessGrants(grants []postgresql.AccessGrant) types.List {
	blockType, _ := accessGrantBlock().GetNestedObject().Type().(types.ObjectType)
	if len(grants) == 0 {
		return types.ListNull(blockType)
	}
	set := func(texts []string) types.Set { return convert.OptionalSet(types.SetNull(types.StringType), texts) }
	blocks := make([]attr.Value, len(grants))
	for i, grant := range grants {
		values := map[string]attr.Value{
			attrRole:            types.StringValue(grant.Role),
			attrSchemas:         set(grant.Schemas),
			attrAllSchemas:      convert.OptionalBool(types.BoolNull(), grant.AllSchemas),
			attrObjects:         convert.LongSet(types.ListNull(types.StringType), grant.Objects),
			attrExcept:          set(grant.Except),
			attrColumns:         set(grant.Columns),
			attrCreators:        set(grant.Creators),
			attrWithGrantOption: convert.OptionalBool(types.BoolNull(), grant.WithGrantOption),
		}
		for _, kind := range postgresql.AccessKinds {
			values[privilegesOn(kind)] = set(grant.Privileges[kind])
		}
		blocks[i] = types.ObjectValueMust(blockType.AttrTypes, values)
	}
	return types.ListValueMust(blockType, blocks)
}

// privilegesOn names the attribute for a kind of object.
func privilegesOn(kind postgresql.ObjectType) string { return string(kind) + "_privileges" }

// singleGrants returns the grants that a block stands for. They pass over its exceptions, which the policy revokes itself.
func singleGrants(database string, block postgresql.AccessGrant) (grants []postgresql.Grant) {
	for _, kind := range postgresql.AccessKinds {
		grant := postgresql.Grant{
			GrantTarget: postgresql.GrantTarget{Database: database, Role: block.Role, ObjectType: block.Target(kind)},
			Privileges:  block.Privileges[kind], WithGrantOption: block.WithGrantOption,
		}
		schemas := block.Schemas
		switch {
		case len(grant.Privileges) == 0:
			continue
		case kind == postgresql.ObjectDatabase:
			schemas = []string{""}
		case block.AllSchemas:
			schemas = []string{hold.Any}
		}
		if kind.InSchema() {
			grant.Objects = block.Objects
		}
		if grant.ObjectType == postgresql.ObjectColumn {
			grant.Columns = block.Columns
		}
		for _, grant.Schema = range schemas {
			grants = append(grants, grant)
		}
	}
	return grants
}
