package toolset

import (
	"errors"
	"fmt"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/systemd"
)

// badArgument returns the error for an argument whose value cannot be used.
func badArgument(name, problem string) error {
	return fmt.Errorf("%w: %s: %s", catalog.ErrArguments, name, problem)
}

// toolError turns a source's error, which may hold paths, into the fixed words that a caller sees.
func toolError(source gen.Source, err error) error {
	switch {
	case err == nil, errors.Is(err, catalog.ErrArguments):
		return err
	case errors.Is(err, systemd.ErrNoUnit):
		return catalog.Failure{Detail: classify.UnitNotFound(source)}
	case errors.Is(err, docker.ErrNoContainer):
		return catalog.Failure{Detail: classify.ContainerNotFound()}
	case errors.Is(err, docker.ErrNoLog):
		return catalog.Failure{Detail: classify.ContainerKeepsNoLog()}
	case errors.Is(err, errDenied):
		return catalog.Failure{Detail: classify.UnitDenied(source)}
	}
	return catalog.Failure{Detail: classify.SourceFailure(source, evidence.GapOf(err))}
}
