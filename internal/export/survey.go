package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// progressStep is how many objects of one type pass between two lines of progress.
const progressStep = 1000

// survey is what one server has.
type survey struct {
	service   names.Service
	server    string
	resources []*resource
	leftOut   []string
	// placed is left out too, unless a policy owns it.
	placed   []placedOmission
	warnings diag.Diagnostics
}

type placedOmission struct {
	path hold.Path
	text string
}

// resource is one object, on its way to being a block.
type resource struct {
	framework.Listed
	kind      *framework.ListedType
	id, label string
	// references holds the resources whose names it has, by where. dependsOn has its other parents.
	references map[leaf]*resource
	dependsOn  []*resource
}

// leaf is a string in a resource, and the attributes that lead to it.
type leaf struct{ at, text string }

func (s *survey) String() string { return fmt.Sprintf("%s server %q", s.service.Display, s.server) }

func surveyService(
	ctx context.Context, service *framework.ServicePackage, environment conns.Environment, options Options, progress io.Writer,
) (surveys []*survey, err error) {
	servers, _ := service.Configure(nil, environment) // Only blocks give diagnostics.
	defer servers.Close()
	for _, name := range servers.Names() {
		// A variable cannot spell every name, so the one that was asked for is the one to write.
		wanted := cmp.Or(options.Server, name)
		if service.Variable(wanted, names.SettingURL) != service.Variable(name, names.SettingURL) {
			continue
		}
		s := &survey{service: service.Service, server: wanted}
		for _, listedType := range service.ListedTypes {
			if kind, ok := listedType(); ok && (options.AccessPolicies || !kind.Authoritative) {
				if err := s.add(ctx, servers, &kind, options.Prefix, progress); err != nil {
					return nil, fmt.Errorf("%s: listing %s: %w", s, kind.Name, err)
				}
			}
		}
		s.dropWhatPoliciesOwn()
		slices.Sort(s.leftOut)
		s.leftOut = slices.Compact(s.leftOut)
		surveys = append(surveys, s)
	}
	return surveys, nil
}

// add lists one type. One that the server lacks, or that the login may not see, is left out and said to be.
func (s *survey) add(
	ctx context.Context, servers framework.Servers, kind *framework.ListedType, prefix string, progress io.Writer,
) error {
	if kind.NotExported != "" {
		s.leftOut = append(s.leftOut, fmt.Sprintf("every %s: %s", kind.Name, kind.NotExported))
		return nil
	}
	fmt.Fprintf(progress, "%s: listing %s\n", s, kind.Name)
	ctx, omissions := report.Omissions(report.To(ctx, &s.warnings))
	ctx = report.OnPlacedOmission(ctx, func(path []string, text string) { s.placed = append(s.placed, placedOmission{path, text}) })
	seen := 0
	listed, err := kind.List(ctx, servers, s.server, func(state object.Object) bool {
		if seen++; seen%progressStep == 0 {
			fmt.Fprintf(progress, "%s: %d so far\n", s, seen)
		}
		hasPrefix := func(part string) bool { return strings.HasPrefix(part, prefix) }
		return prefix == "" || slices.ContainsFunc(kind.Key.Parts(state), hasPrefix)
	})
	switch {
	case err == nil:
	case !servers.HasFailed(s.server) && (errors.Is(err, client.ErrUnsupported) || errors.Is(err, client.ErrPermission)):
		s.leftOut = append(s.leftOut, fmt.Sprintf("every %s: %v", kind.Name, err))
		return nil
	default:
		return err
	}
	s.leftOut = append(s.leftOut, omissions()...)

	first := len(s.resources)
	for _, one := range listed {
		r := &resource{Listed: one, kind: kind, id: kind.Key.ImportID(one.State)}
		if reason := r.suspectedSecret(); reason != "" {
			s.leftOut = append(s.leftOut, fmt.Sprintf("the %s %q: %s", s.service.Noun(kind.Name), r.id, reason))
			continue
		}
		s.resources = append(s.resources, r)
	}
	slices.SortFunc(s.resources[first:], func(a, b *resource) int { return strings.Compare(a.id, b.id) })
	return nil
}

// dropWhatPoliciesOwn removes the single grants that an authoritative resource states too, and their omissions.
func (s *survey) dropWhatPoliciesOwn() {
	var owned hold.Index[struct{}]
	for _, r := range s.resources {
		owned.Add(struct{}{}, r.Holds.Owns...)
	}
	isOwned := func(path hold.Path) bool {
		for range owned.Overlapping(path) {
			return true
		}
		return false
	}
	for _, omission := range s.placed {
		if !isOwned(omission.path) {
			s.leftOut = append(s.leftOut, omission.text)
		}
	}
	s.resources = slices.DeleteFunc(s.resources, func(r *resource) bool {
		return r.kind.Kind == framework.Statement && !r.kind.Authoritative &&
			(slices.ContainsFunc(r.Holds.Paths(), isOwned) || slices.ContainsFunc(r.Holds.Scopes, owned.Covers))
	})
}
