package export

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	versionsFile = "versions.tf"
	importsFile  = "imports.tf"
	// requiredVersion is the first with write-only attributes.
	requiredVersion = ">= 1.11"
)

// files holds the content of each file by its name.
type files map[string]*bytes.Buffer

// add formats one top-level block on its own, so that memory does not hold a syntax tree of them all.
func (f files) add(name string, block *hclwrite.Block) {
	if f[name] == nil {
		f[name] = &bytes.Buffer{}
	} else {
		f[name].WriteByte('\n')
	}
	f[name].Write(hclwrite.Format(block.BuildTokens(nil).Bytes()))
}

func render(surveys []*survey) files {
	written := files{}
	written.add(versionsFile, versionsBlock())
	resources := files{}
	for _, s := range surveys {
		file := s.service.Name + ".tf"
		for _, r := range s.resources {
			block, variables := r.blocks(s.service)
			for _, variable := range variables {
				written.add(file, variable)
			}
			resources.add(file, block)
			written.add(importsFile, r.importBlock())
		}
	}
	// A file's variables come before its resources.
	for file, content := range resources {
		if variables := written[file]; variables != nil {
			content = bytes.NewBuffer(slices.Concat(variables.Bytes(), []byte("\n"), content.Bytes()))
		}
		written[file] = content
	}
	return written
}

func versionsBlock() *hclwrite.Block {
	block := hclwrite.NewBlock("terraform", nil)
	block.Body().SetAttributeValue("required_version", cty.StringVal(requiredVersion))
	block.Body().AppendNewline()
	block.Body().AppendNewBlock("required_providers", nil).Body().SetAttributeValue(names.Provider,
		cty.ObjectVal(map[string]cty.Value{"source": cty.StringVal(names.ProviderAddress)}))
	return block
}

func (r *resource) importBlock() *hclwrite.Block {
	block := hclwrite.NewBlock("import", nil)
	block.Body().SetAttributeRaw("to", traversal(r.kind.Name, r.label))
	block.Body().SetAttributeValue("id", cty.StringVal(r.id))
	return block
}

// blocks returns the resource's block, and those of the variables that stand in for its secrets.
func (r *resource) blocks(service names.Service) (block *hclwrite.Block, variables []*hclwrite.Block) {
	schema := r.kind.Key.Schema
	configured := schema.Body(r.State)
	standIns := map[string]hclwrite.Tokens{}
	hide := func(name string) {
		variable := r.variable(service, name)
		variables, standIns[name] = append(variables, variable), traversal("var", variable.Labels()[0])
	}
	for _, name := range slices.Sorted(maps.Keys(configured.Attributes)) {
		if schema.IsSensitive(name) {
			hide(name)
		}
	}
	for _, secret := range r.Secrets {
		hide(secret + "_wo")
		configured.Attributes[secret+"_wo"] = cty.NilVal
		configured.Attributes[secret+"_wo_version"] = cty.NumberIntVal(1)
	}

	block = hclwrite.NewBlock("resource", []string{r.kind.Name, r.label})
	r.fill(block.Body(), configured, "", standIns)
	if len(r.dependsOn) > 0 {
		parents := make([]hclwrite.Tokens, len(r.dependsOn))
		for i, parent := range r.dependsOn {
			parents[i] = traversal(parent.kind.Name, parent.label)
		}
		block.Body().AppendNewline()
		block.Body().SetAttributeRaw("depends_on", tuple(parents))
	}
	return block, variables
}

func (r *resource) variable(service names.Service, attribute string) *hclwrite.Block {
	definition := r.kind.Key.Schema.Attributes[attribute]
	name := strings.TrimPrefix(r.kind.Name, names.Provider+"_") + "_" + r.label + "_" + strings.TrimSuffix(attribute, "_wo")
	block := hclwrite.NewBlock("variable", []string{name})
	description := fmt.Sprintf("The %s of the %s %q.", strings.TrimSuffix(attribute, "_wo"), service.Noun(r.kind.Name),
		strings.Trim(r.id, ","))
	block.Body().SetAttributeValue("description", cty.StringVal(description))
	valueType := hclwrite.TokensForIdentifier("string")
	if !r.kind.Key.Schema.IsString(attribute) {
		valueType = hclwrite.TokensForFunctionCall("list", valueType)
	}
	block.Body().SetAttributeRaw("type", valueType)
	block.Body().SetAttributeValue("sensitive", cty.True)
	if definition.IsWriteOnly() {
		block.Body().SetAttributeValue("ephemeral", cty.True)
	}
	return block
}

// fill writes the server and the key first, then the other attributes, then the blocks. path leads to a nested body.
func (r *resource) fill(body *hclwrite.Body, configured object.Body, path string, standIns map[string]hclwrite.Tokens) {
	first := append([]string{names.AttrServer}, r.kind.Key.Attributes...)
	if path != "" {
		first = []string{names.AttrName, "id", "role", "user"}
	}
	rank := func(name string) int { return slices.Index(append(first, name), name) }
	for _, name := range slices.SortedFunc(maps.Keys(configured.Attributes), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	}) {
		tokens := standIns[name]
		if tokens == nil {
			tokens = r.argument(path+name, configured.Attributes[name])
		}
		body.SetAttributeRaw(name, tokens)
	}
	for _, name := range slices.Sorted(maps.Keys(configured.Blocks)) {
		for _, nested := range configured.Blocks[name] {
			body.AppendNewline()
			r.fill(body.AppendNewBlock(name, nil).Body(), nested, path+name+".", nil)
		}
	}
}

func traversal(root string, attributes ...string) hclwrite.Tokens {
	steps := hcl.Traversal{hcl.TraverseRoot{Name: root}}
	for _, name := range attributes {
		steps = append(steps, hcl.TraverseAttr{Name: name})
	}
	return hclwrite.TokensForTraversal(steps)
}
