// The online learner, one sample at a time, from C++.
#include <mixbound/mixbound.h>

#include <cmath>
#include <iostream>
#include <memory>

int main() {
    mxb_error error{};
    mxb_study *study = nullptr;
    mxb_learner *made = nullptr;
    const char *settings = "{kernel: {type: gaussian, length: 0.2}, learner: {lambda: 1e-4, theta: 0.3}}";
    const bool ready =
        mxb_study_parse(settings, &study, &error) == MXB_OK && mxb_learner_new(study, 1, &made, &error) == MXB_OK;
    mxb_study_free(study);
    const std::unique_ptr<mxb_learner, decltype(&mxb_learner_free)> learner(made, mxb_learner_free);
    for (int t = 1; t <= 2000; t++) {
        const double x = std::fmod(t * 0.6180339887, 1.0);
        if (!ready || mxb_learner_update(learner.get(), &x, std::sin(6 * x), &error) != MXB_OK) {
            std::cerr << error.message << '\n';
            return 1;
        }
    }
    const double x = 0.25;
    const double prediction = mxb_learner_predict(learner.get(), &x);
    std::cout << "f(0.25) = " << prediction << ", and the truth is " << std::sin(6 * x) << '\n';
    return std::abs(prediction - std::sin(6 * x)) < 0.05 ? 0 : 1;
}
