/* The loops and the kernels that apply convert.h and survey.h. */
#pragma once

#include "depth/survey.h"

CVIS_INTERNAL CvisStatus depth_convert(const ConvertJob *job, CvisMemory memory, CvisStream stream);
CVIS_INTERNAL CvisStatus depth_sample(const SampleJob *job, CvisMemory memory, CvisStream stream);
CVIS_INTERNAL CvisStatus depth_survey(const SurveyJob *job, CvisMemory memory, CvisStream stream);

CVIS_INTERNAL CvisStatus depth_convert_cuda(const ConvertJob *job, CvisStream stream);
CVIS_INTERNAL CvisStatus depth_sample_cuda(const SampleJob *job, CvisStream stream);
CVIS_INTERNAL CvisStatus depth_survey_cuda(const SurveyJob *job, CvisStream stream);
